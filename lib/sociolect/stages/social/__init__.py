"""How distinctive each community's language is, and what about its members goes with that."""
