"""Report every fault of every file."""
