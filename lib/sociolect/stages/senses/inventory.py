"""Versions of a study's senses. Within one, a word's sense number keeps its meaning for good."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from sociolect.core.errors import SociolectError
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.settings import SenseSettings


@dataclass(frozen=True)
class Version:
    number: int
    recipe: Recipe
    senses: pd.DataFrame  # word and sense, for each that it has so far


def choose_version(recipes: Mapping[int, str], settings: SenseSettings, seed: int) -> tuple[int, Recipe]:
    """The version that the settings name, or the latest that was made the same way, or else a new one.

    An inventory keeps its model's revision, so an update on the hub changes nothing.
    """
    for version in sorted(recipes, reverse=True):
        if settings.inventory not in (None, version):
            continue
        stored = json.loads(recipes[version])
        same_model = stored["source"]["name"] == settings.model
        recipe = Recipe.of(settings, seed, stored["source"]["revision"] if same_model else None)
        differing = [key for key, value in json.loads(recipe.to_json()).items() if stored.get(key) != value]
        if not differing:
            return version, recipe
        if settings.inventory:
            was = ", ".join(f"{key} = {stored.get(key)}" for key in differing)
            raise SociolectError(
                f"Inventory {version} was induced with {was}. Restore that, or set senses.inventory to "
                f"{max(recipes) + 1} to induce afresh."
            )
    return settings.inventory or max(recipes, default=0) + 1, Recipe.of(settings, seed)
