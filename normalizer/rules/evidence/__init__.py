"""What a corpus shows of its own words, names and habits, and how rules heed that."""
