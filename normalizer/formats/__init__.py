"""From bytes to a corpus and back. Only these modules know about tags, columns and encodings."""
