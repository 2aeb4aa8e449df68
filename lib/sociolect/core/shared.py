"""A value that the driver hands to its workers. Spark Connect has no broadcast variables."""

import pickle
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar

from upath import UPath

T = TypeVar("T")


@dataclass(frozen=True)
class Shared(Generic[T]):
    path: UPath

    @classmethod
    def of(cls, value: T, path: UPath) -> "Shared[T]":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        return cls(path)

    @property
    def value(self) -> T:
        """A worker reads it once."""
        return _load(self.path)


@lru_cache(maxsize=2)
def _load(path: UPath) -> Any:
    return pickle.loads(path.read_bytes())
