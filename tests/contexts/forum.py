"""A made-up language in which a word's meaning is its kind, which decides the words beside it."""

import random

import numpy as np
import pyarrow as pa

KINDS, NOUNS_EACH = 12, 6


def word(*parts):
    return "".join(random.Random(str(parts)).choices("bcdfghjklmnpqrstvwz", k=7))


NOUNS = [[word("noun", kind, n) for n in range(NOUNS_EACH)] for kind in range(KINDS)]
BEFORE, AFTER = ([[word(side, kind, n) for n in range(8)] for kind in range(KINDS)] for side in "ba")
FILLER = [word("filler", n) for n in range(300)]


def sentence(rng, noun=None, kind=None, topic=FILLER):
    kind = rng.randrange(KINDS) if kind is None else kind
    core = [rng.choice(BEFORE[kind]), noun or rng.choice(NOUNS[kind]), rng.choice(AFTER[kind])]
    return " ".join([*rng.choices(topic, k=3), *core, *rng.choices(topic, k=3)]) + "."


def talk(seed, size=1200, topic=FILLER):
    rng = random.Random(seed)
    return [sentence(rng, topic=topic) for _ in range(size)]


def meaning(seed, noun, kind, uses):
    """The noun, used as one of another kind."""
    rng = random.Random(f"meaning {seed}")
    return [sentence(rng, noun, kind) for _ in range(uses)]


def comments(texts, community="a", **given):
    """As `comments_by_community` has them, in random order. Each has its own user and thread unless given."""
    numbers = np.arange(len(texts))
    columns = {"community": [community] * len(texts), "id": [f"{community}{n}" for n in numbers]}
    columns |= {
        "user": numbers,
        "thread": numbers,
        "day": numbers * 0,
        "is_read": numbers >= 0,
        "text": texts,
    }
    return pa.table(columns | given).take(np.random.default_rng(0).permutation(len(texts)))
