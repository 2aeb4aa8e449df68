"""The pass that counts every candidate in every community, and describes each community's own."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.jargon.blocks import Blocks, is_first, sorted_together
from sociolect.stages.jargon.evidence import weigh_evidence
from sociolect.stages.jargon.expansions import find_expansions
from sociolect.stages.jargon.phrases import MAX_WORDS
from sociolect.stages.jargon.uses import Terms, best_examples, describe_uses, find_examples

ALL_WORDS = ""  # the term of the rows whose `users` counts running words

_MARKS = ["in_capitals", "inside_sentence", "capitalised"]
_EXAMPLE = pa.struct({"id": pa.string(), "text": pa.string()})
_EXPANSION = pa.struct(
    {"expansion": pa.string()}
    | dict.fromkeys(("comments", "together", "defined"), pa.int64())
    | dict.fromkeys(("cohesion", "likeness", "chance"), pa.float64())
)
SCHEMA = pa.schema(
    dict.fromkeys(("community", "term"), pa.string())
    | dict.fromkeys(("users", "comments", "threads", "days", "support", *_MARKS), pa.int64())
    | {"examples": pa.list_(_EXAMPLE), "expansions": pa.list_(_EXPANSION)}
)
_USES_AT_ONCE = 1_000_000  # weighing takes several copies of them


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

    def run(self, communities: Iterable[tuple[str, Blocks]]) -> Iterator[pa.RecordBatch]:
        """A row for each community and own term; then, with no community, each term's users in them all.

        The comments have id, user, thread and day. A thread or day that is not known is 0.
        """
        totals, size = np.zeros(len(self.names), np.int64), 0
        for community, blocks in communities:
            users, found = self._search(blocks, self.own.get(community, np.zeros(0, int)))
            totals, size = totals + users, size + blocks.size
            if community in self.own:
                yield _batch({"community": [community], "term": [ALL_WORDS], "users": [blocks.size]})
            if any(map(len, found)):
                described = self._describe(blocks, found)
                yield _batch(described | {"community": [community] * len(described["term"])})
        used = np.flatnonzero(totals)
        yield _batch({"term": [*self.names[used], ALL_WORDS], "users": [*totals[used], size]})

    def _search(self, blocks: Blocks, own: np.ndarray) -> tuple[np.ndarray, list[pd.DataFrame]]:
        """Every term's users, and where in each block the `own` terms stand."""
        users, _ = pd.factorize(blocks.comments["user"].to_numpy())
        own_found = []

        def terms_and_users() -> Iterator[np.ndarray]:
            for words in blocks:
                found = self.terms.find(words)
                own_found.append(found[np.isin(found.term, own)].astype(np.int32))
                yield pd.unique(found.term.to_numpy() << 32 | users[words.comment[found.start]])

        pairs = sorted_together(terms_and_users(), MAX_WORDS * blocks.size)
        bounds = np.arange(len(self.names) + 1, dtype=np.uint64) << 32
        return np.diff(np.searchsorted(pairs[is_first(pairs)], bounds)), own_found

    def _describe(self, blocks: Blocks, found: list[pd.DataFrame]) -> dict[str, Any]:
        expansions = find_expansions(blocks, found, self.names)
        uses, examples = [], pd.DataFrame()
        for words, in_block in zip(blocks, found, strict=True):
            if len(in_block):
                described = describe_uses(in_block, words)
                examples = best_examples(pd.concat([examples, find_examples(described, words)]))
                uses.append(described.drop(columns="sentence"))
        evidence = _evidence(uses, blocks.comments)
        terms = self.names[evidence.index]
        ids = blocks.comments["id"].take(examples.comment.to_numpy()).to_numpy()
        return dict(evidence.items()) | {
            "term": terms,
            "examples": _by_term(examples.assign(term=self.names[examples.term], id=ids), terms, _EXAMPLE),
            "expansions": _by_term(expansions, terms, _EXPANSION),
        }


def _evidence(uses_of_blocks: list[pd.DataFrame], comments: pa.Table) -> pd.DataFrame:
    sources = {name: comments[name].to_numpy() for name in ("user", "thread", "day")}
    known = {name: int(np.count_nonzero(pd.unique(sources[name]))) for name in ("thread", "day")}
    parts, weighed = 1 + sum(map(len, uses_of_blocks)) // _USES_AT_ONCE, []
    for part in range(parts):
        uses = pd.concat(rows[rows.term % parts == part] for rows in uses_of_blocks)
        if len(uses):
            uses = uses.assign(**{name: values[uses.comment] for name, values in sources.items()})
            weighed.append(weigh_evidence(uses, known).join(uses.groupby("term")[_MARKS].sum()))
    return pd.concat(weighed)


def _by_term(rows: pd.DataFrame, terms: np.ndarray, item: pa.StructType) -> pa.ListArray:
    places = pd.Index(terms).get_indexer(rows.term)
    ordered = rows.iloc[np.argsort(places, kind="stable")]
    items = pa.StructArray.from_arrays([pa.array(ordered[f.name], f.type) for f in item], fields=list(item))
    offsets = np.append(0, np.cumsum(np.bincount(places, minlength=len(terms))))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), items)


def _batch(columns: dict[str, Any]) -> pa.RecordBatch:
    """With nulls in the other columns."""
    nulls = [None] * len(columns["term"])
    arrays = [pa.array(columns.get(f.name, nulls), f.type, from_pandas=True) for f in SCHEMA]
    return pa.record_batch(arrays, schema=SCHEMA)
