"""Which words a community uses more than the others do."""
