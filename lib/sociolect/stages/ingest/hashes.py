"""The hashes of ids and of whole rows, made where the rows are read."""

from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest, xxh64_intdigest

from sociolect.stages.ingest.tables import FIELDS, TIMES

_SPARKS_SEED = 42
# UTF-8 has neither byte, so no value can pass for a null, or for two values.
_SEPARATOR, _NULL = b"\xff", b"\xfe"


def id_hashes(ids: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """What Spark's xxhash64 gives."""
    hashes = map(xxh64_intdigest, _as_bytes(ids), repeat(_SPARKS_SEED))
    return np.fromiter(hashes, np.uint64, len(ids)).view(np.int64)


def digests(comments: pa.Table | pa.RecordBatch) -> np.ndarray:
    """A hash of every field. Times may be timestamps, or their microseconds."""
    fields = []
    for name in FIELDS:
        values = comments[name]
        text = values.cast(pa.int64()).cast(pa.string()) if name in TIMES else values
        fields.append(text.cast(pa.binary()))
    rows = pc.binary_join_element_wise(*fields, _SEPARATOR, null_handling="replace", null_replacement=_NULL)
    hashes = map(xxh3_64_intdigest, _as_bytes(rows))
    return np.fromiter(hashes, np.uint64, len(comments)).view(np.int64)


def _as_bytes(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return texts.cast(pa.binary()).to_numpy(zero_copy_only=False)
