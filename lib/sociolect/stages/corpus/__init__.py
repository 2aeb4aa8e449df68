"""Which communities are studied, and a clean, seeded sample of each."""
