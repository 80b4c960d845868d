"""A curator's decisions on changes: recording those, finding them again, and carrying them out."""
