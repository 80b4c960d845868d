"""A trained tagger as one file: a line with the version and a checksum, then JSON."""

import json
import re
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np

from normalizer.model.errors import AnnonormError
from normalizer.taggers.chain import Weights
from normalizer.taggers.crf import Crf
from normalizer.taggers.dictionary import Dictionary
from normalizer.taggers.features import Knowledge
from normalizer.taggers.lexicon import Lexicon
from normalizer.taggers.patterns import Patterns
from normalizer.taggers.tags import tag_count

# Weights mean nothing under other tokens, traits, features or tags: raise it when those change.
VERSION = 1

_SIGNATURE = b"annonorm-model "
_HEADER = re.compile(_SIGNATURE + rb"(?P<version>\d{1,9}) (?P<checksum>\S*)")
_LARGEST_WEIGHT = 100  # far above what training gives


class Model(NamedTuple):
    """A tagger, and the name of the task that it was trained for."""

    tagger: Crf | Dictionary
    task: str


def is_model(content: bytes) -> bool:
    """Whether a file, or its first bytes, is meant to be a model."""
    return content.startswith(_SIGNATURE)


def to_bytes(tagger: Crf | Dictionary, task: str) -> bytes:
    """The content of a model's file."""
    dictionary = tagger.knowledge.dictionary if isinstance(tagger, Crf) else tagger
    fields = {"task": task, "names": dictionary.names, "tolerant": dictionary.tolerant}
    if isinstance(tagger, Crf):
        fields["crf"] = {
            "labels": tagger.labels,
            "patterns": tagger.knowledge.patterns.tables,
            **tagger.knowledge.lexicon._asdict(),
            **{name: array.tolist() for name, array in tagger.weights._asdict().items()},
        }
    body = json.dumps(fields, separators=(",", ":")).encode()
    return b"%s%d %s\n%s\n" % (_SIGNATURE, VERSION, _checksum(body), body)


def from_bytes(content: bytes, name: str) -> Model:
    """The model in a file's content, once checked. Messages call the file `name`."""
    if not is_model(content):
        raise AnnonormError(f"{name} is not a model that annonorm saved.")
    first_line, _, body = content.partition(b"\n")
    header = _HEADER.match(first_line)
    if header and (version := int(header["version"])) != VERSION:
        age = "a newer" if version > VERSION else "an older"
        raise AnnonormError(
            f"{name} was saved by {age} annonorm: its format is version {version}, "
            f"and this one reads version {VERSION}. Train the model again."
        )
    if not header or header["checksum"] != _checksum(body):
        raise AnnonormError(f"{name} is cut short or damaged: its checksum does not match.")
    try:
        return _model(json.loads(body))
    except KeyError as error:
        raise AnnonormError(f"{name} is not a valid model: it lacks {error}.") from error
    except (AnnonormError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise AnnonormError(f"{name} is not a valid model: {error}") from error


def _checksum(body: bytes) -> bytes:
    # A checkout that changes line ends does no harm.
    return sha256(body.strip()).hexdigest().encode()


def _model(fields: Any) -> Model:
    _require(isinstance(fields["task"], str), "its task must be a text.")
    dictionary = Dictionary(_table(fields["names"]), bool(fields["tolerant"]))
    tagger = _crf(fields["crf"], dictionary) if "crf" in fields else dictionary
    return Model(tagger, fields["task"])


def _crf(fields: Any, dictionary: Dictionary) -> Crf:
    labels = list(fields["labels"])
    _require({type(label) for label in labels} == {str}, "its labels must be texts.")
    tags = tag_count(labels)
    features = np.array(list(fields["features"]), np.uint64)
    _require(features.ndim == 1, "its features must be numbers.")
    _require(bool((features[:-1] < features[1:]).all()), "its features must be in order.")
    states = np.array(fields["states"], float).reshape(len(features), tags)
    transitions = np.array(fields["transitions"], float).reshape(tags, tags)
    for weights in (states, transitions):
        _require(bool((abs(weights) < _LARGEST_WEIGHT).all()), "a weight is out of range.")
    patterns = Patterns(list(map(_table, fields["patterns"])))
    lexicon = Lexicon(_table(fields["cased"]), _table(fields["caseless"]))
    knowledge = Knowledge(dictionary, lexicon, patterns)
    return Crf(labels, knowledge, Weights(features, states, transitions))


def _table(value: Any) -> dict[str, str]:
    _require(isinstance(value, dict), "a table is expected.")
    texts = value.values()
    _require(all(isinstance(text, str) for text in texts), "its tables must hold texts.")
    return dict(value)


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise ValueError(cause)
