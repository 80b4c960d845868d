"""List the built-in tasks, or check your own."""
