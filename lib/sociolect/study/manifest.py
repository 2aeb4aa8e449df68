"""What a monthly study keeps the same in every month."""

import json
from typing import Any

from sociolect.core.table import RUN_ID, STUDY, Column, Table
from sociolect.warehouse.reader import Reader

MANIFESTS = Table(
    "manifests",
    "What each monthly study keeps the same in every month, and the month in which it was found",
    key=("study", "name", "basis"),
    columns=(
        STUDY,
        Column("name", "string", "The setting that it fills, or senses.new_inventory"),
        Column(
            "basis", "string", "A hash of the settings that it follows from; under others it is found afresh"
        ),
        Column("value", "string", "As JSON"),
        Column("month", "string", "The month that it was found in, or that the senses were induced from"),
        RUN_ID,
    ),
)


class Manifest:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._unsaved = reader, list[dict[str, str]]()
        rows = reader.rows(MANIFESTS, [*MANIFESTS.key, "value"]).itertuples(index=False)
        self._values = {(study, name, basis): json.loads(value) for study, name, basis, value in rows}

    def get(self, study: str, name: str, basis: str) -> Any:
        """None if it is still to be found."""
        return self._values.get((study, name, basis))

    def fix(self, study: str, name: str, basis: str, value: Any, month: str, run_id: str) -> None:
        if (study, name, basis) not in self._values:
            self._values[study, name, basis] = value
            row = (study, name, basis, json.dumps(value), month, run_id)
            self._unsaved.append(dict(zip(MANIFESTS.column_names, row, strict=True)))

    def save(self) -> None:
        if self._unsaved:
            self._reader.warehouse.write_rows(MANIFESTS, self._unsaved)
        self._unsaved = []

    def drop(self, study: str, names: list[str]) -> None:
        if dropped := [key for key in self._values if key[0] == study and key[1] in names]:
            self._reader.warehouse.write_rows(MANIFESTS, [], replacing={"study": study, "name": names})
            self._values = {key: value for key, value in self._values.items() if key not in dropped}
