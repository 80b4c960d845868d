"""Show what each rule does to the Slot Error Rate."""
