"""Spending a budget of pieces on sentences.

Each user has one draw, uniform in (0, 1], and each sentence an appeal. A sentence is encoded when the draw is
at most its chance, min(1, max(base, scale · appeal)): priority sampling (Duffield, Lund & Thorup 2007).
"""

from dataclasses import dataclass

import numpy as np

STEPS = 32  # histogram bins for each doubling
UNIFORM_SHARE = 0.2
_LEAST_PART, _LARGEST_PART, _PARTS = 20_000, 2_000_000, 1024


@dataclass(frozen=True)
class Rates:
    base: float = 1.0
    scale: float = 0.0


def rates_within(budget: int, draws: np.ndarray, priorities: np.ndarray, pieces: np.ndarray) -> Rates:
    """The rates that spend most of the budget, from a histogram of pieces by the `STEPS` · log2, rounded up,
    of the draw and of draw / appeal."""
    if pieces.sum() <= budget:
        return Rates()
    base = _highest_bin(draws, pieces, budget * UNIFORM_SHARE)
    rest = draws > base
    scale = _highest_bin(priorities[rest], pieces[rest], budget - pieces[~rest].sum())
    return Rates(float(2 ** (base / STEPS)), float(2 ** (scale / STEPS)))


def part_size(pieces: int) -> int:
    """Pieces in a unit of work. It follows from the data alone, so batches are the same on any cluster."""
    return int(np.clip(pieces // _PARTS, _LEAST_PART, _LARGEST_PART))


def _highest_bin(bins: np.ndarray, pieces: np.ndarray, budget: float) -> int:
    order = np.argsort(bins)
    return int(bins[order][np.argmax(np.cumsum(pieces[order]) > budget)]) - 1
