"""How much of a term's use is left without its one biggest source."""

import numpy as np
import pandas as pd

_MIN_SOURCES = {"thread": 5, "day": 5}  # with fewer in the whole community, a burst looks like any term
_USERS_PER_THREAD, _MANY_THREADS = 2, 50


def weigh_evidence(uses: pd.DataFrame, known: dict[str, int]) -> pd.DataFrame:
    """By term: users, comments, threads, days and support, from a row for each term and comment.

    Support is the users of the comments that remain without the term's busiest thread, its busiest two days
    running (news crosses midnight) and its commonest wording on either side, whichever leaves fewest.
    A thread also gives two users at most, so that two or three long ones on a topic count for little.
    `uses` has term, user, thread, day, and the wording before and after; what is not known is 0.
    `known` has the community's numbers of distinct threads and days.
    """
    codes, terms = pd.factorize(uses.term, sort=True)
    uses = uses.assign(term=codes).reset_index(drop=True)

    def distinct(rows: pd.DataFrame, source: str) -> np.ndarray:
        return np.bincount(rows.term[~rows.duplicated(["term", source])], minlength=len(terms))

    evidence = pd.DataFrame({"users": distinct(uses, "user"), "comments": np.bincount(uses.term)}, terms)
    evidence["support"] = evidence.users
    for source in ("thread", "day", "before", "after"):
        told = uses[uses[source] != 0]
        if source in known:
            evidence[f"{source}s"] = distinct(told, source) if known[source] else np.nan
        if known.get(source, np.inf) >= _MIN_SOURCES.get(source, 0):
            burst = _in_busiest(told, source, span=2 if source == "day" else 1)
            rest = uses.drop(burst)
            evidence["support"] = np.minimum(evidence.support, distinct(rest, "user"))
            if source == "thread" and known[source] >= _MANY_THREADS:
                users = rest.drop_duplicates(["term", "thread", "user"])
                counted = (users.groupby(["term", "thread"]).cumcount() < _USERS_PER_THREAD) | (
                    users.thread == 0
                )
                evidence["support"] = np.minimum(
                    evidence.support, np.bincount(users.term[counted], minlength=len(terms))
                )
    return evidence.rename_axis("term")


def _in_busiest(uses: pd.DataFrame, source: str, span: int) -> pd.Index:
    """The uses that fall in the `span` consecutive values of `source` where their term has most."""
    counts = uses.groupby(["term", source]).size()
    terms, values = (counts.index.get_level_values(level) for level in (0, 1))
    sizes = counts.to_numpy()
    if span == 2:
        sizes = sizes + np.roll(sizes, -1) * (
            (np.roll(terms, -1) == terms) & (np.roll(values, -1) == values + 1)
        )
    busiest = pd.DataFrame({"term": terms, "first": values, "size": sizes})
    busiest = busiest.sort_values("size", ascending=False, kind="stable").drop_duplicates("term")
    offset = uses[source] - uses.term.map(busiest.set_index("term")["first"])
    return uses.index[(offset >= 0) & (offset < span)]
