"""What the commands share: flags, output and progress."""
