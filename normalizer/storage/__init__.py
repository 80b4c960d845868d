"""The one way in and the one way out: opening resources, and committing files."""
