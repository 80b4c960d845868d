"""What the commands share: their declaration, flags, output and progress."""
