"""The steps that several stages take."""
