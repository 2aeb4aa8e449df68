"""What an abbreviation stands for, from the community's own text."""

import math
import re
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.jargon.phrases import FUNCTION_WORDS
from sociolect.stages.jargon.running_words import APOSTROPHE, BREAK, RunningWords

MAX_LETTERS = 7
_SHAPE = re.compile(rf"[a-z]{{2,{MAX_LETTERS}}}")
_MAY_BE_SKIPPED = frozenset({"of", "the", "and", "a", "to", "for", "in", "on"})
_KEPT_PER_BLOCK = 12
_MIN_EVIDENCE, _MIN_LEAD = -0.5, 1.0
_NO_COINCIDENCE = 0.03  # runs expected to have the same initials by chance
COLUMNS = ("term", "expansion", "comments", "together", "defined", "cohesion", "likeness", "chance")


def find_expansions(words: RunningWords, uses: pd.DataFrame) -> pd.DataFrame:
    """The runs of words whose initials spell a term. `uses` has term (as text) and start.

    Each comes with its comments; those that hold the term too; those that put the two side by side, as in
    "no contact (NC)"; how well its words keep together; how like the term's its neighbours are; and the
    chance that any run has those initials.
    """
    uses = uses[uses.term.isin([term for term in uses.term.unique() if _SHAPE.fullmatch(term)])]
    codes, terms = pd.factorize(uses.term, sort=True)
    initials = pc.index_in(pc.utf8_slice_codeunits(words.vocabulary, 0, 1), pa.array(list(ascii_lowercase)))
    initial = words.flagged(initials.fill_null(26)).astype(np.int64) + 1
    runs = _runs_with_initials(words, initial, terms)
    if runs.empty:
        return pd.DataFrame(columns=COLUMNS)
    term, start, last = runs.term.to_numpy(), runs.start.to_numpy(), runs["last"].to_numpy()
    at = uses.start.to_numpy()
    term_at = np.full(len(words) + 2, -1)
    term_at[at] = codes
    runs["comment"] = comment = words.comment[start]

    def stands_at(places: np.ndarray) -> np.ndarray:
        return (term_at[places] == term) & (words.comment.take(places, mode="clip") == comment)

    parted = np.append(words.joint == BREAK, True)
    explains = np.append(words.is_one_of(frozenset({"is", "means", "or", "aka", "stands", "for"})), False)
    runs["defined"] = (
        (stands_at(start - 1) & parted[start] & parted[last + 1])
        | (stands_at(last + 1) & parted[last + 1] & parted.take(last + 2, mode="clip"))
        | (explains[start - 1] & parted[last + 1] & stands_at(start - 2))
        | (explains[start - 1] & explains[start - 2] & stands_at(np.maximum(start - 3, -1)))
    )
    runs["together"] = pd.Series(comment * len(terms) + term).isin(words.comment[at] * len(terms) + codes)
    runs["likeness"] = _likeness(words, codes, at, runs)

    runs = runs.sort_values("defined", ascending=False, kind="stable")
    found = (
        runs.drop_duplicates(["term", "hash", "comment"])
        .groupby(["term", "hash"], as_index=False)
        .agg(
            start=("start", "first"),
            last=("last", "first"),
            comments=("comment", "size"),
            together=("together", "sum"),
            defined=("defined", "sum"),
            likeness=("likeness", "mean"),
        )
    )
    found = found[(found.comments > 1) | (found.defined > 0) | (found["last"] - found.start >= 3)]
    frequency = np.bincount(words.ids)[words.ids]
    ends = frequency[found.start] * frequency[found["last"]]
    found = found.assign(cohesion=found.comments / np.sqrt(ends), term=terms[found.term], expansion="")
    found = found.assign(promise=found.comments * found.cohesion + found.together + 10 * found.defined)
    found = found.sort_values(["promise", "hash"], ascending=False).groupby("term").head(_KEPT_PER_BLOCK)
    for length, rows in found.groupby(found["last"] - found.start + 1):
        found.loc[rows.index, "expansion"] = words.spelled(rows.start.to_numpy(), length).to_pylist()
    shares = dict(zip(ascii_lowercase, np.bincount(initial, minlength=28)[1:27] / len(words), strict=True))
    found["chance"] = [math.prod(map(shares.__getitem__, term)) for term in found.term]
    return found[list(COLUMNS)]


def _runs_with_initials(words: RunningWords, initial: np.ndarray, terms: pd.Index) -> pd.DataFrame:
    """term, start, last and hash. Small words may give a letter (BoM) or none (Church of Jesus Christ)."""

    def code(letters: str) -> int:
        return sum((ord(letter) - 96) << 5 * place for place, letter in enumerate(reversed(letters)))

    whole = pd.Index([code(term) for term in terms], dtype=np.int64)
    prefixes = pd.Index({code(term[:end]) for term in terms for end in range(1, len(term))}, dtype=np.int64)
    clitic, small = words.joint == APOSTROPHE, words.is_one_of(_MAY_BE_SKIPPED)
    function = words.is_one_of(FUNCTION_WORDS - {"no", "up"})
    start = np.flatnonzero(~clitic & words.is_original)
    spelt, hashes, found = initial[start], words.hashes[start], []
    for step in range(1, MAX_LETTERS + 2):
        grows = words.continues(start + step) & (prefixes.get_indexer(spelt) >= 0)
        start, spelt = start[grows], spelt[grows]
        last = start + step
        hashes, longer = words.extended(hashes[grows], last), spelt * 32 + initial[last]
        term = whole.get_indexer(longer)
        is_run = (term >= 0) & ~clitic[last] & ~small[last]
        is_run &= (longer >= 32**2) | ~(function[start] | function[last])  # two letters match anything
        found.append(pd.DataFrame({"term": term, "start": start, "last": last, "hash": hashes})[is_run])
        gives, skips = ~clitic[last], clitic[last] | (small[last] & ~function[start] & (spelt >= 32))
        start, hashes = (np.append(values[gives], values[skips]) for values in (start, hashes))
        spelt = np.append(longer[gives], spelt[skips])
    return pd.concat(found, ignore_index=True)


def _likeness(words: RunningWords, codes: np.ndarray, at: np.ndarray, runs: pd.DataFrame) -> np.ndarray:
    """The log-likelihood ratio of each run's two neighbours: as the term's ("went nc"), or as any word's."""
    size = len(words.vocabulary) + 1
    before = np.where(words.joint != BREAK, np.roll(words.ids, 1), size - 1)
    after = np.where(np.roll(words.joint, -1) != BREAK, np.roll(words.ids, -1), size - 1)
    term, total = runs.term.to_numpy(), np.zeros(len(runs))
    for neighbour, places in ((before, runs.start), (after, runs["last"])):
        usual = np.bincount(neighbour)[neighbour[places]] / len(words)
        seen = pd.Series(codes * size + neighbour[at]).value_counts()
        beside_term = seen.reindex(term * size + neighbour[places], fill_value=0).to_numpy()
        total += np.log(0.3 + 0.7 * (beside_term + 5 * usual) / (np.bincount(codes)[term] + 5) / usual)
    return total


def choose_expansions(found: pd.DataFrame, keyness: pd.Series, size: int) -> pd.DataFrame:
    """By term, its likeliest expansion and that one's comments, where no rival or chance explains as well.

    `found` has the rows of all the blocks of a community of `size` words. `keyness` tells, by phrase, how
    specific it is to the community. Two initials match hundreds of phrases, so they need more evidence.
    """
    means = ["cohesion", "likeness", "chance"]
    found = found.assign(**{name: found[name] * found.comments for name in means})
    found = found.groupby(["term", "expansion"], as_index=False).sum()
    found[means] = found[means].div(found.comments, axis=0)
    words = found.expansion.str.split(" ")
    longest = words.map(lambda run: max(map(len, run)))
    repeats_term = [term in run for term, run in zip(found.term, words, strict=True)]
    skipped = (words.map(len) - found.term.str.len()).clip(lower=0)
    chance, seen = found.chance * size * 4.0**skipped, found.comments / (found.comments + 1)
    found["evidence"] = (
        -0.6 * np.log(chance)
        + 1.2 * np.log(found.comments)
        + 0.6 * np.log(found.cohesion * seen)
        + 5 * np.log1p(found.defined)
        + 3 * found.together / (found.comments + 1)
        + 1.5 * found.likeness.clip(upper=2) * seen
        + 0.8 * found.expansion.map(keyness).fillna(0).clip(0, 3)
    )
    is_attested = (found.comments > 1) | (found.defined > 0) | (chance < _NO_COINCIDENCE)
    found = found[is_attested & (longest > 1) & ~np.array(repeats_term, bool)]
    found = found.sort_values(["evidence", "expansion"], ascending=[False, True])
    best = found.drop_duplicates("term").set_index("term")
    rivals = found[found.expansion.str[:6] != found.term.map(best.expansion.str[:6])]  # not mere variants
    lead = best.evidence - rivals.groupby("term").evidence.max().reindex(best.index, fill_value=-np.inf)
    best = best[(best.evidence >= _MIN_EVIDENCE) & (lead >= _MIN_LEAD)]
    return best.rename(columns={"comments": "expansion_comments"})[["expansion", "expansion_comments"]]
