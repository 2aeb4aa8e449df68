"""Word senses: induced from an encoder's vectors, matched to every use, scored by community."""

from typing import Literal

# Not in settings.py, whose imports would slow the start of every command.
MethodName = Literal["contrast", "link", "kmeans", "spectral", "substitutes"]
