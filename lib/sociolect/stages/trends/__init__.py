"""What changed in a month, against the months before it."""
