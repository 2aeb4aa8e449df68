"""How much of each community's text to read and to train on."""

from collections.abc import Mapping
from dataclasses import dataclass

from sociolect.stages.bias.settings import BiasSettings

_READ_PER_TRAINED = 4  # reading is far cheaper than training, and the users' test gains by it


@dataclass(frozen=True)
class Allowance:
    community: str
    words: float  # all that it has
    read: float
    trained: float  # 0 if bias.total_words leaves it none


def allot(sizes: Mapping[str, float], settings: BiasSettings) -> list[Allowance]:
    """The largest first. `total_words` is shared equally, and what one cannot use goes to the rest."""
    names = sorted(sizes, key=lambda name: (-sizes[name], name))
    read = {name: min(sizes[name], settings.max_words or sizes[name]) for name in names}
    trained = dict(read)
    if settings.total_words:
        large = [name for name in names if sizes[name] >= settings.min_words]
        served, left = large[: settings.total_words // settings.min_words], float(settings.total_words)
        trained |= dict.fromkeys(large, 0)
        for waiting, name in zip(range(len(served), 0, -1), reversed(served), strict=True):
            trained[name] = min(read[name], left / waiting)
            left -= trained[name]
    return [Allowance(n, sizes[n], min(read[n], _READ_PER_TRAINED * trained[n]), trained[n]) for n in names]


def words_to_train(allowances: list[Allowance], settings: BiasSettings) -> float:
    """Over all models and epochs."""
    retrained = (
        sum(count > settings.min_count for count in settings.sweep_min_counts) * settings.sweep_retrains
    )
    models = 1 + settings.context_test + retrained + settings.resamples / 2
    sizes = [allowance.trained for allowance in allowances if allowance.words >= settings.min_words]
    return models * sum(size * settings.epochs_for(size) for size in sizes)
