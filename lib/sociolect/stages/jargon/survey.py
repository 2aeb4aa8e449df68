"""The pass that counts every candidate in every block, and describes each community's own."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.jargon.expansions import find_expansions
from sociolect.stages.jargon.running_words import read_words
from sociolect.stages.jargon.uses import SOURCES, Terms, count_users, describe_uses

ALL_WORDS = ""  # the term of the rows that count running words, and list a block's threads and days

_EXAMPLE = pa.struct({"flaws": pa.int64(), "id": pa.string(), "text": pa.string()})
_EXPANSION = pa.struct(
    {"expansion": pa.string()}
    | dict.fromkeys(("comments", "together", "defined"), pa.int64())
    | dict.fromkeys(("cohesion", "likeness", "chance"), pa.float64())
)
SCHEMA = pa.schema(
    dict.fromkeys(("community", "term"), pa.string())
    | dict.fromkeys(("block", "counted", "in_capitals", "inside_sentence", "capitalised"), pa.int64())
    | dict.fromkeys(SOURCES, pa.list_(pa.int64()))
    | {"examples": pa.list_(_EXAMPLE), "expansions": pa.list_(_EXPANSION)}
)


class Survey:
    def __init__(self, candidates: pa.Table) -> None:
        """`candidates` has community and term."""
        self.terms = Terms(pc.unique(candidates["term"]).sort())
        self.names = self.terms.names.to_numpy(zero_copy_only=False)
        numbers = pc.index_in(candidates["term"], self.terms.names)
        own = pa.table({"community": candidates["community"], "term": numbers}).drop_null()
        lists = own.group_by("community").aggregate([("term", "list")])
        self.own = {
            name.as_py(): terms.values.to_numpy()
            for name, terms in zip(lists["community"], lists["term_list"], strict=True)
        }

    def run(self, blocks: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
        """A row for each block and own term; then, with no community, each term's total over these blocks.

        A block has community, block, id, user, thread, day and text. `counted` is its users of the term.
        """
        totals, size = np.zeros(len(self.names), np.int64), 0
        for comments in blocks:
            words = read_words(comments["text"])
            found = self.terms.find(words)
            users = count_users(found, words, comments, len(self.names))
            totals, size = totals + users, size + len(words)
            labels = {name: comments[name][0] for name in ("community", "block")}
            if (own := self.own.get(labels["community"].as_py())) is None:
                continue
            sources = {name: [pc.unique(comments[name]).to_numpy()] for name in ("thread", "day")}
            yield from _conformed(pa.table({"term": [ALL_WORDS], "counted": [len(words)], **sources}), labels)
            found = found[np.isin(found.term, own)]
            if len(found):
                described = describe_uses(found, words, comments)
                numbers = described["term"].to_numpy()
                expansions = find_expansions(words, found.assign(term=self.names[found.term]))
                added = {
                    "term": self.terms.names.take(numbers),
                    "counted": users[numbers],
                    "expansions": _by_term(expansions, self.names[numbers]),
                }
                yield from _conformed(
                    pa.table({name: described[name] for name in described.schema.names} | added), labels
                )
        used = np.flatnonzero(totals)
        names = pa.concat_arrays([self.terms.names.take(used), pa.array([ALL_WORDS])])
        yield from _conformed(pa.table({"term": names, "counted": np.append(totals[used], size)}), {})


def _by_term(expansions: pd.DataFrame, terms: np.ndarray) -> pa.ListArray:
    rows = pd.Index(terms).get_indexer(expansions.term)
    ordered = expansions.iloc[np.argsort(rows, kind="stable")]
    items = pa.StructArray.from_arrays(
        [pa.array(ordered[f.name], f.type) for f in _EXPANSION], fields=list(_EXPANSION)
    )
    offsets = np.append(0, np.cumsum(np.bincount(rows, minlength=len(terms))))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), items)


def _conformed(rows: pa.Table, labels: dict[str, pa.Scalar]) -> list[pa.RecordBatch]:
    columns = [
        rows[f.name]
        if f.name in rows.schema.names
        else pa.repeat(labels.get(f.name, pa.scalar(None, f.type)), len(rows))
        for f in SCHEMA
    ]
    return pa.table(columns, SCHEMA.names).cast(SCHEMA).to_batches()
