"""One community's glossary, from what its blocks of comments showed."""

import re
from collections import Counter
from collections.abc import Container

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.jargon.evidence import weigh_evidence
from sociolect.stages.jargon.expansions import choose_expansions
from sociolect.stages.jargon.ranking import rank_terms, ratio
from sociolect.stages.jargon.settings import JargonSettings
from sociolect.stages.jargon.survey import ALL_WORDS
from sociolect.text.cleaning import readable

SENSE_COLUMNS = ("sense", "share", "share_elsewhere", "sampled_users", "description", "example", "example_id")
_SUMMED = ("counted", "in_capitals", "inside_sentence", "capitalised")
_EXAMPLE_CHARACTERS = 300


def write_glossary(blocks: pa.Table, dictionary: Container[str], settings: JargonSettings) -> pd.DataFrame:
    """`blocks` has the community's rows of `survey`, each with overall, cohesion and the SENSE_COLUMNS."""
    blocks = blocks.sort_by([("term", "ascending"), ("block", "ascending")])
    is_total = pc.equal(blocks["term"], ALL_WORDS)
    totals, blocks = blocks.filter(is_total), blocks.filter(pc.invert(is_total))
    size, overall = pc.sum(totals["counted"]).as_py(), totals["overall"][0].as_py()
    if not len(blocks) or size == overall:
        return pd.DataFrame()
    community, share = blocks["community"][0].as_py(), size / overall

    known = {
        name: int(np.count_nonzero(pc.unique(pc.list_flatten(totals[name])))) for name in ("thread", "day")
    }
    facts = blocks.select(["term", *_SUMMED, "overall", "cohesion", *SENSE_COLUMNS]).to_pandas()
    terms = weigh_evidence(blocks, known).join(facts.groupby("term")[list(_SUMMED)].sum())
    terms = terms.join(facts.drop(columns=list(_SUMMED)).drop_duplicates("term").set_index("term"))
    terms["users_elsewhere"] = terms.overall - terms.counted
    entries = rank_terms(terms, community, share, dictionary, settings)
    if entries.empty:
        return pd.DataFrame()

    expansions = _unnested(blocks, "expansions", entries.index[entries.may_abbreviate])
    if len(expansions):
        keyness = np.log(ratio(terms, share).clip(lower=1))
        entries = entries.join(choose_expansions(expansions, keyness, size))
    return _with_examples(entries, _unnested(blocks, "examples", entries.index)).assign(community=community)


def _unnested(blocks: pa.Table, column: str, terms: pd.Index) -> pd.DataFrame:
    rows = blocks.filter(pc.is_in(blocks["term"], pa.array(terms, pa.string())))
    lists = rows[column].combine_chunks()
    items = pa.Table.from_struct_array(lists.flatten())
    return items.append_column("term", rows["term"].take(pc.list_parent_indices(lists))).to_pandas()


def _with_examples(entries: pd.DataFrame, examples: pd.DataFrame) -> pd.DataFrame:
    """Give each entry a sentence, and the spelling that its sentences have: "one-shot" or "one shot"."""
    sentences: dict[str, list[tuple[str, str]]] = {}
    for term, id_, text in examples.sort_values("flaws", kind="stable")[["term", "id", "text"]].to_numpy():
        sentences.setdefault(term, []).append((id_, text))
    rows = []
    for term, kind, sense_id, sense_text in entries.reset_index()[
        ["term", "kind", "example_id", "example"]
    ].to_numpy():
        pattern = re.compile(
            rf"\b{re.escape(term)}\b".replace(r"\ ", "[ -]").replace("'", "['’]"), re.IGNORECASE
        )
        # The word's other sentences may have its usual meaning.
        id_, text = (sense_id, sense_text) if kind == "sense" and sense_text else sentences[term][0]
        found = Counter(match[0].lower() for _, other in sentences[term] if (match := pattern.search(other)))
        spelling = found.most_common(1)[0][0].replace("’", "'") if found and " " in term else term
        rows.append((spelling, _around(readable(text), pattern), id_))
    chosen = pd.DataFrame(rows, columns=["term", "example", "example_id"])
    return entries.drop(columns=["example", "example_id"]).reset_index(drop=True).join(chosen)


def _around(text: str, pattern: re.Pattern[str]) -> str:
    match = pattern.search(text)
    start = (
        max(0, min(match.start() - _EXAMPLE_CHARACTERS // 2, len(text) - _EXAMPLE_CHARACTERS)) if match else 0
    )
    end = start + _EXAMPLE_CHARACTERS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
