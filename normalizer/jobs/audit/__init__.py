"""Show where a corpus's annotation disagrees with itself."""
