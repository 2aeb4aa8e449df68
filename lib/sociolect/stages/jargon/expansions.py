"""What an abbreviation stands for, from the community's own text."""

import math
import re
from collections.abc import Iterable
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.jargon.blocks import Blocks
from sociolect.stages.jargon.phrases import FUNCTION_WORDS
from sociolect.stages.jargon.running_words import APOSTROPHE, BREAK, RunningWords

MAX_LETTERS = 7
_SHAPE = re.compile(rf"[a-z]{{2,{MAX_LETTERS}}}")
_MAY_BE_SKIPPED = frozenset({"of", "the", "and", "a", "to", "for", "in", "on"})
_KEPT_PER_TERM = 12
_INITIALS = 28
_MIN_EVIDENCE, _MIN_LEAD = -0.5, 1.0
_NO_COINCIDENCE = 0.03  # runs expected to have the same initials by chance
COLUMNS = ("term", "expansion", "comments", "together", "defined", "cohesion", "likeness", "chance")


def find_expansions(blocks: Blocks, uses: Iterable[pd.DataFrame], names: np.ndarray) -> pd.DataFrame:
    """The runs of words whose initials spell a term. `uses` has each block's term (in `names`) and start.

    Each comes with its comments; those that hold the term too; those that put the two side by side, as in
    "no contact (NC)"; how well its words keep together; how like the term's its neighbours are; and the
    chance that any run has those initials.
    """
    uses = list(uses)
    used = np.unique(np.concatenate([block.term.unique() for block in uses]))
    numbers = pd.Index([number for number in used if _SHAPE.fullmatch(names[number])], dtype=np.int64)
    terms, initials = pd.Index(names[numbers]), np.zeros(_INITIALS, np.int64)
    runs_of_blocks, neighbours_of_blocks = [], []
    for block, (words, found) in enumerate(zip(blocks, uses, strict=True)):
        codes = numbers.get_indexer(found.term)
        codes, at = codes[codes >= 0], found.start.to_numpy()[codes >= 0]
        initial, (before, after) = _initials(words), _neighbours(words)
        initials += np.bincount(initial, minlength=_INITIALS)
        runs = _beside_terms(_runs_with_initials(words, initial, terms), words, codes, at)
        runs_of_blocks.append(runs.assign(block=block, before=before[runs.start], after=after[runs["last"]]))
        neighbours_of_blocks.append(pd.DataFrame({"term": codes, "before": before[at], "after": after[at]}))
    runs = pd.concat(runs_of_blocks, ignore_index=True)
    del runs_of_blocks
    if runs.empty:
        return pd.DataFrame(columns=COLUMNS)
    runs["likeness"] = _likeness(blocks, runs, pd.concat(neighbours_of_blocks))
    found = _most_promising(runs, blocks)
    found["term"] = terms[found.term]
    shares = dict(zip(ascii_lowercase, initials[1:27] / blocks.size, strict=True))
    found["chance"] = [math.prod(map(shares.__getitem__, term)) for term in found.term]
    return found[list(COLUMNS)]


def _initials(words: RunningWords) -> np.ndarray:
    """1 for a, 26 for z and 27 for any other."""
    initials = pc.index_in(pc.utf8_slice_codeunits(words.vocabulary, 0, 1), pa.array(list(ascii_lowercase)))
    return words.flagged(initials.fill_null(26)).astype(np.int64) + 1


def _neighbours(words: RunningWords) -> tuple[np.ndarray, np.ndarray]:
    """The hash of the word before each word, and of that after it; 0 across punctuation."""
    is_joined = words.joint != BREAK
    return np.roll(words.hashes, 1) * is_joined, np.roll(words.hashes * is_joined, -1)


def _beside_terms(runs: pd.DataFrame, words: RunningWords, codes: np.ndarray, at: np.ndarray) -> pd.DataFrame:
    """Each run once a comment, with whether its term (one of `codes`, `at`) stands there, and beside it."""
    term, start, last = runs.term.to_numpy(), runs.start.to_numpy(), runs["last"].to_numpy()
    term_at = np.full(len(words) + 2, -1)
    term_at[at] = codes
    comment = words.comment[start]

    def stands_at(places: np.ndarray) -> np.ndarray:
        return (term_at[places] == term) & (words.comment.take(places, mode="clip") == comment)

    parted = np.append(words.joint == BREAK, True)
    explains = np.append(words.is_one_of(frozenset({"is", "means", "or", "aka", "stands", "for"})), False)
    runs = runs.assign(
        comment=comment,
        defined=(stands_at(start - 1) & parted[start] & parted[last + 1])
        | (stands_at(last + 1) & parted[last + 1] & parted.take(last + 2, mode="clip"))
        | (explains[start - 1] & parted[last + 1] & stands_at(start - 2))
        | (explains[start - 1] & explains[start - 2] & stands_at(np.maximum(start - 3, -1))),
        together=pd.Index(term << 32 | comment).isin(codes << 32 | words.comment[at]),
        first_word=words.hashes[start],
        last_word=words.hashes[last],
    )
    runs = runs.sort_values(["comment", "defined", "start"], ascending=[True, False, True])
    return runs.drop_duplicates(["term", "hash", "comment"]).drop(columns="comment")


def _most_promising(runs: pd.DataFrame, blocks: Blocks) -> pd.DataFrame:
    """A row for each of a term's best distinct runs, spelled out."""
    found = runs.groupby(["term", "hash"], as_index=False).agg(
        **{name: (name, "first") for name in ("block", "start", "last", "first_word", "last_word")},
        comments=("start", "size"),
        together=("together", "sum"),
        defined=("defined", "sum"),
        likeness=("likeness", "mean"),
    )
    found["length"] = found["last"] - found.start + 1
    found = found[(found.comments > 1) | (found.defined > 0) | (found.length > 3)]
    frequency = blocks.tally(words.hashes for words in blocks)
    ends = found.first_word.map(frequency) * found.last_word.map(frequency)
    found = found.assign(cohesion=found.comments / np.sqrt(ends), expansion="")
    found = found.assign(promise=found.comments * found.cohesion + found.together + 10 * found.defined)
    found = found.sort_values(["promise", "hash"], ascending=False).groupby("term").head(_KEPT_PER_TERM)
    for block, words in enumerate(blocks):
        for length, rows in found[found.block == block].groupby("length"):
            found.loc[rows.index, "expansion"] = words.spelled(rows.start.to_numpy(), length).to_pylist()
    return found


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


def _likeness(blocks: Blocks, runs: pd.DataFrame, uses: pd.DataFrame) -> np.ndarray:
    """The log-likelihood ratio of each run's two neighbours: as the term's ("went nc"), or as any word's."""
    total, term_uses = np.zeros(len(runs)), np.bincount(uses.term)[runs.term]
    for place, side in enumerate(("before", "after")):
        anywhere = blocks.tally(_neighbours(words)[place] for words in blocks)
        usual = runs[side].map(anywhere).to_numpy() / blocks.size
        of_uses, of_runs = (rows[side] + rows.term.astype(np.uint64) for rows in (uses, runs))
        beside_term = of_uses.value_counts().reindex(of_runs, fill_value=0).to_numpy()
        total += np.log(0.3 + 0.7 * (beside_term + 5 * usual) / (term_uses + 5) / usual)
    return total


def choose_expansions(found: pd.DataFrame, keyness: pd.Series, size: int) -> pd.DataFrame:
    """By term, its likeliest expansion and that one's comments, where no rival or chance explains as well.

    `found` has the runs of a community of `size` words. `keyness` tells, by phrase, how
    specific it is to the community. Two initials match hundreds of phrases, so they need more evidence.
    """
    found = found.copy()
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
