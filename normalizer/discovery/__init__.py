"""Finding the rules that a corpus needs: its inconsistencies, and what systems do differently."""
