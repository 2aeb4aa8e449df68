"""The stages. One imports from another only its `tables.py`."""
