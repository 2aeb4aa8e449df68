"""One community's glossary, from the survey of its candidates."""

import re
from collections import Counter
from collections.abc import Container

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.jargon.expansions import choose_expansions
from sociolect.stages.jargon.ranking import rank_terms, ratio
from sociolect.stages.jargon.settings import JargonSettings
from sociolect.stages.jargon.survey import ALL_WORDS
from sociolect.text.cleaning import readable
from sociolect.text.excerpts import excerpt

SENSE_COLUMNS = ("sense", "share", "share_elsewhere", "sampled_users", "description", "example", "example_id")
_EXAMPLE_CHARACTERS = 300


def write_glossary(surveyed: pa.Table, dictionary: Container[str], settings: JargonSettings) -> pd.DataFrame:
    """`surveyed` has the community's rows of `survey`, each with overall, cohesion and the SENSE_COLUMNS."""
    terms = surveyed.drop_columns(["examples", "expansions"]).to_pandas().set_index("term").sort_index()
    community, size, overall = terms.loc[ALL_WORDS, ["community", "users", "overall"]]
    terms = terms.drop(ALL_WORDS)
    if terms.empty or size == overall:
        return pd.DataFrame()
    share = size / overall
    terms["users_elsewhere"] = terms.overall - terms.users
    entries = rank_terms(terms, community, share, dictionary, settings)
    if entries.empty:
        return pd.DataFrame()

    expansions = _unnested(surveyed, "expansions", entries.index[entries.may_abbreviate])
    if len(expansions):
        keyness = np.log(ratio(terms, share).clip(lower=1))
        entries = entries.join(choose_expansions(expansions, keyness, size))
    return _with_examples(entries, _unnested(surveyed, "examples", entries.index))


def _unnested(surveyed: pa.Table, column: str, terms: pd.Index) -> pd.DataFrame:
    rows = surveyed.filter(pc.is_in(surveyed["term"], pa.array(terms, pa.string())))
    lists = rows[column].combine_chunks()
    items = pa.Table.from_struct_array(lists.flatten())
    return items.append_column("term", rows["term"].take(pc.list_parent_indices(lists))).to_pandas()


def _with_examples(entries: pd.DataFrame, examples: pd.DataFrame) -> pd.DataFrame:
    """Give each entry a sentence, and the spelling that its sentences have: "one-shot" or "one shot"."""
    sentences: dict[str, list[tuple[str, str]]] = {}
    for term, id_, text in examples[["term", "id", "text"]].to_numpy():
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
        rows.append((spelling, excerpt(readable(text), pattern, _EXAMPLE_CHARACTERS), id_))
    chosen = pd.DataFrame(rows, columns=["term", "example", "example_id"])
    return entries.drop(columns=["example", "example_id"]).reset_index(drop=True).join(chosen)
