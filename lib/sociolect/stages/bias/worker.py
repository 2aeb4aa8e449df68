"""One community's work, from the text that Spark left in the scratch folder to rows and models beside it."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from gensim.models import KeyedVectors
from upath import UPath

from sociolect.stages.bias.budget import Allowance
from sociolect.stages.bias.community import analyse, without_model
from sociolect.stages.bias.lexicon import Lexicon
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.tables import BIAS_SUMMARIES
from sociolect.stages.bias.training import Trainer

_ENCODER = msgspec.json.Encoder(enc_hook=lambda number: number.item())
_MAX_FILE_NAME = 255  # bytes, on all common file systems


@dataclass(frozen=True)
class Worker:
    """A community goes by its slot, its place in `allowances`, so that no name has to be a folder's."""

    scratch: UPath
    models: str  # where the models will be, from the warehouse's root
    allowances: list[Allowance]
    settings: BiasSettings
    lexicon: Lexicon
    seed: int

    def work(self, slot: int, trainer: Trainer) -> bool:
        """Returns whether any comparison could be made. An error ends the whole stage."""
        try:
            return self._work(slot, trainer)
        except Exception as error:
            error.add_note(f"This happened in the bias analysis of {self.allowances[slot].community}.")
            raise

    def _work(self, slot: int, trainer: Trainer) -> bool:
        allowance = self.allowances[slot]
        if allowance.words and not allowance.trained:
            rows = without_model("larger communities took all of bias.total_words", self.settings)
        else:
            max_words = allowance.trained if allowance.trained < allowance.words else np.inf
            save = partial(self._save, allowance.community)
            rows = analyse(self._batches(slot), trainer, self.lexicon, self.seed, save, max_words)
        for table, found in rows.items():
            lines = _ENCODER.encode_lines([row | {"community": allowance.community} for row in found])
            (self.scratch / table).mkdir(parents=True, exist_ok=True)
            (self.scratch / table / f"{slot}.json").write_bytes(lines)
        return any(summary["reason"] is None for summary in rows[BIAS_SUMMARIES.name])

    def _batches(self, slot: int) -> Iterator[pa.Table]:
        for bucket in sorted((self.scratch / "text" / f"slot={slot}").glob("bucket=*"), key=str):
            parts = [pq.read_table(pa.BufferReader(part.read_bytes())) for part in bucket.glob("*.parquet")]
            yield pa.concat_tables(parts).sort_by([("user", "ascending"), ("id", "ascending")])

    def _save(self, community: str, model: KeyedVectors, number: int) -> str:
        name = model_file(community, number, self.settings.save_resamples)
        (self.scratch / "models").mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory() as folder:  # gensim seeks, which some stores cannot
            local = Path(folder, "model")
            model.save(str(local), separately=[])
            with local.open("rb") as source, (self.scratch / "models" / name).open("wb") as target:
                shutil.copyfileobj(source, target)
        return f"{self.models}/{name}"


def model_file(community: str, number: int, with_halves: bool) -> str:
    """The name, percent-encoded. If that is too long or could be another's half, its start and a hash."""
    ending = (f".half-{number}" if number else "") + ".kv"
    name = quote(community, safe="") + ending
    if len(name) <= _MAX_FILE_NAME and not (with_halves and re.search(r"\.half-\d+$", community)):
        return name
    return f"{quote(community[:16], safe='')}@{hashlib.sha256(community.encode()).hexdigest()[:16]}{ending}"
