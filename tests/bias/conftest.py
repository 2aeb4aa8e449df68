import random
from zlib import crc32

import pyarrow as pa
import pytest

from sociolect.stages.bias.community import analyse
from sociolect.stages.bias.lexicon import Lexicon
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.training import Trainer


class Forum:
    """A made-up community, in which women are lovely or gentle and men are strong or tough."""

    planted = {"female": {"lovely", "gentle"}, "male": {"strong", "tough"}}  # noqa: RUF012
    settings = {  # noqa: RUF012
        "comparisons": ["gender", "religion"],
        "min_words": 2_000,
        "dimensions": 16,
        "epochs": 12,
        "learning_rate": 0.08,
        "training_words": 0,
        "resamples": 4,
        "restarts": 3,
        "reduction": 0.4,
    }
    _PEOPLE = (("she", "the woman", "that girl"), ("he", "the man", "that boy"))
    _TRAITS = "quiet late happy busy calm young funny honest angry polite rich careful hungry lazy".split()  # noqa: SIM905
    _THINGS = "table window garden letter engine ticket bottle river office market".split()  # noqa: SIM905

    def comments(self, users=150, seed=0, plant=0.5):
        """(author, text) pairs."""
        rng, comments = random.Random(seed), []
        for user in range(users):
            for _ in range(8):
                side = rng.randrange(2)
                own = sorted(list(self.planted.values())[side])
                first, second = rng.sample(own if rng.random() < plant else self._TRAITS, 2)
                thing, trait = rng.choice(self._THINGS), rng.choice(self._TRAITS)
                person = rng.choice(self._PEOPLE[side])
                text = f"I think {person} is {first} and {second}. Our {thing} was {trait}!"
                comments.append((f"user{user}", text))
        return comments

    def batches(self, comments, count=2):
        rows = [
            {"id": f"c{n}", "user": crc32(a.encode()), "thread": n, "text": text}
            for n, (a, text) in enumerate(comments)
        ]
        parts = ([row for row in rows if row["user"] % count == part] for part in range(count))
        return [pa.Table.from_pylist(part).sort_by("user") for part in parts if part]

    def analyse(self, comments, threads=1, seed=0, save=lambda *_: None, max_words=float("inf"), **changed):
        with Trainer(BiasSettings(**self.settings | changed), threads) as trainer:
            return analyse(self.batches(comments), trainer, self.lexicon, seed, save, max_words)


@pytest.fixture(scope="session")
def forum():
    made = Forum()
    made.lexicon = Lexicon()
    return made
