"""Rule sets, and the engine that applies them until nothing changes."""
