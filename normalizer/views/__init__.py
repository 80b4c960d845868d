"""Results as tables, JSON and HTML. Nothing here computes a figure."""
