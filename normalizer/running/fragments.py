"""From a small file that was made for a piece, to that piece's share of a large one."""

from normalizer.model.parts import Frame, WholeFileNeeded
from normalizer.storage.resources import Resource


def unframed(piece: Resource, content: bytes, frame: Frame | None = None) -> bytes:
    """Without the frame that only makes it a file: by default, the one that the piece was given."""
    assert piece.part is not None
    share = piece.part.within(frame or piece.part.whole.frame).content_of(content)
    if share is None:
        raise WholeFileNeeded(piece.path)
    return share
