"""Mark entities with a baseline tagger, or with one of your own."""
