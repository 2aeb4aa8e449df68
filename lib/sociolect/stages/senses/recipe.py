"""Everything that decides what an inventory's senses mean."""

import json
from dataclasses import asdict, dataclass

from sociolect.stages.senses import MethodName
from sociolect.stages.senses.hub import Source, find
from sociolect.stages.senses.settings import SenseSettings


@dataclass(frozen=True)
class Recipe:
    method: MethodName
    source: Source
    layers: tuple[int, ...]
    masked: bool
    examples: int
    seed: int
    reach: int | None = None
    method_version: int = 1  # of induction alone: raising it starts a new inventory in every study

    @classmethod
    def of(cls, settings: SenseSettings, seed: int, revision: str | None = None) -> "Recipe":
        """`revision` stands in where the settings name none."""
        source = find(settings.model, settings.revision or revision)
        if settings.method == "substitutes":
            layers: tuple[int, ...] = (source.depth,)
        elif settings.layers:
            layers = source.layers(settings.layers)
        elif settings.method == "contrast":
            layers = (max(1, round(source.depth * settings.depth)),)
        elif settings.method == "link":
            layers = (round(source.depth * 5 / 6),)  # later layers turn from meaning to predicting the piece
        else:
            layers = tuple(range(1, source.depth + 1))[-4:]
        reach = settings.reach if settings.method == "contrast" else None
        return cls(settings.method, source, layers, settings.masked, settings.examples, seed, reach)

    def to_json(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)
