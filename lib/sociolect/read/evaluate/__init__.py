"""Checks of the methods against labelled data."""
