"""One module for each command. Its docstring is its help: a summary, then examples."""
