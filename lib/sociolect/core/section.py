"""The base of every group of settings."""

import unicodedata
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Section(BaseModel):
    """Refuses unknown keys, so that a typo cannot silently leave a default in force."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, validate_default=True)


def community_name(text: str) -> str:
    """`r/AskMen`, `/r/askmen/` and `AskMen` are one community."""
    return (
        unicodedata.normalize("NFKC", text).strip().lower().removeprefix("/").removeprefix("r/").rstrip("/")
    )


def _listed(given: Any) -> tuple[str, ...]:
    items = given if isinstance(given, list | tuple) else str(given).strip("[]").split(",")
    return tuple(dict.fromkeys(filter(None, (str(item).strip() for item in items))))


# Lets a tuple be given as a list, or as text with commas.
Listed = BeforeValidator(_listed)
# The same for communities and accounts, in any order and letter case.
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: sorted({community_name(name) for name in _listed(given)}))
]
# The same for words and phrases.
Terms = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda given: sorted({" ".join(term.lower().split()) for term in _listed(given)})),
]
