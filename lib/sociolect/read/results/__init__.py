"""Answers from a study's tables, for the commands, the API and the report."""

from sociolect.read.results.study import Results

__all__ = ["Results"]
