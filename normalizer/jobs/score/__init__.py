"""Score systems against a reference: Slot Error Rate and more."""
