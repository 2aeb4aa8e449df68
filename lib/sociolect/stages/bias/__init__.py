"""Words and themes that a community ties to one social group more than to another (Ferrer et al. 2021)."""
