"""From the evidence on a community's candidates to its ranked glossary."""

from collections import defaultdict
from collections.abc import Container

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from sociolect.stages.jargon.own_name import is_own_name
from sociolect.stages.jargon.settings import JargonSettings

# In nats, like the log ratio that they adjust. docs/jargon.md tells how they were chosen.
ABBREVIATION, NAME, DICTIONARY_WORD, COHESION = 2.0, 1.0, 0.5, 3.0
_NEUTRAL_COHESION = 0.8
_SMOOTHING = 0.2  # users, added to those expected
_DOUBT = 0.01
_SENSE_STANDS_OUT = 1.5  # times its share of the word's users elsewhere
_SHARED_WORD_USERS = 5  # elsewhere; with fewer, the word itself is the news
_PART_SHARE = 0.7
# What cleaning can leave of markup, and the words of links and of instructions to bots.
_MARKUP = {"amp", "gt", "lt", "nbsp", "x200b", "http", "https", "www", "com", "html", "jpg", "png", "gifv"}
_MARKUP |= {"imgur", "remindme", "updateme"}


def rank_terms(
    terms: pd.DataFrame, community: str, share: float, dictionary: Container[str], settings: JargonSettings
) -> pd.DataFrame:
    """score = ln(support / expected), more for an abbreviation or a fixed phrase, less for a name.

    `terms` is indexed by term, and `share` is the community's share of all the running words.
    """
    terms = _with_senses(terms.assign(kind=np.where(terms.cohesion.notna(), "phrase", "word")))
    terms = terms.assign(ratio=ratio(terms, share))
    # Given a term's users, those here are binomial: Clopper and Pearson's bound, as a ratio of rates.
    least = betaincinv(terms.support.clip(lower=1e-9), terms.users_elsewhere + 1, _DOUBT)
    terms["ratio_low"] = np.minimum(least / (1 - least) * (1 - share) / share, terms.ratio)
    needed = settings.min_support + (terms.kind == "phrase")  # there are far more phrases to recur by chance
    terms = terms[(terms.support >= needed) & (terms.ratio_low >= settings.min_ratio)]
    # The senses stage may have seen more users than there are comments here, where copies are skipped.
    terms = terms.drop(_fragments(np.fmax(terms.comments, terms.sampled_users * (terms.kind == "sense"))))
    wanted = [
        not is_own_name(term, community, dictionary) and _MARKUP.isdisjoint(term.split())
        for term in terms.index
    ]
    terms = terms[np.array(wanted, bool)]

    capitals = terms.in_capitals / (terms.comments + 1)
    is_plain = np.array(
        [term in dictionary or term.removesuffix("s") in dictionary for term in terms.index], bool
    )
    has_digit = np.array([any(map(str.isdigit, term)) for term in terms.index], bool)  # often a model number
    terms = terms.assign(
        score=np.log(terms.ratio)
        + ABBREVIATION * capitals * np.where(has_digit, 0.5, 1) * np.where(terms.kind == "phrase", 0.5, 1)
        - NAME * terms.capitalised / (terms.inside_sentence + 1)
        - DICTIONARY_WORD * (1 - capitals) * (is_plain & (terms.kind == "word"))
        + COHESION * (terms.cohesion - _NEUTRAL_COHESION).fillna(0),
        may_abbreviate=(capitals > 0.3) | ~is_plain,
    )
    terms = _without_inflections(terms)
    terms = terms.sort_index().sort_values("score", ascending=False, kind="stable").head(settings.entries)
    return terms.assign(rank=np.arange(1, len(terms) + 1))


def ratio(terms: pd.DataFrame, share: float) -> pd.Series:
    expected = (terms.users_elsewhere + 0.5) * share / (1 - share)
    return terms.support / (expected + _SMOOTHING)


def _with_senses(terms: pd.DataFrame) -> pd.DataFrame:
    """Where a shared word has an own sense, count that sense's users in place of the word's.

    Its share is taken at a lower bound, since a budget may have left few sentences to judge by, and all of
    the word's burst is charged to it.
    """
    seen = terms.sampled_users * terms.share
    least_share = betaincinv(seen + 0.5, (terms.sampled_users - seen).clip(lower=0) + 0.5, 0.1)
    is_sense = (least_share >= _SENSE_STANDS_OUT * terms.share_elsewhere) & (
        terms.users_elsewhere >= _SHARED_WORD_USERS
    )
    senses = terms.assign(
        kind="sense",
        users=(terms.users * terms.share).round(),
        support=(terms.users * least_share - (terms.users - terms.support)).round().clip(lower=0),
        users_elsewhere=(terms.users_elsewhere * terms.share_elsewhere).round(),
    )
    is_sense &= senses.support / (senses.users_elsewhere + 1) > terms.support / (terms.users_elsewhere + 1)
    return pd.concat([terms[~is_sense].assign(sense=np.nan, description=None), senses[is_sense]])


def _fragments(comments: pd.Series) -> list[str]:
    """The terms that mostly occur inside a longer one, as "dollar cost" does."""
    longer: defaultdict[str, int] = defaultdict(int)
    for term, count in comments.items():
        words = term.split(" ")
        for length in range(1, len(words)):
            for first in range(len(words) - length + 1):
                part = " ".join(words[first : first + length])
                longer[part] = max(longer[part], count)
    return [term for term, count in comments.items() if longer[term] >= _PART_SHARE * count]


def _without_inflections(terms: pd.DataFrame) -> pd.DataFrame:
    """A singular takes its plural's place, and its score if that is higher. So does DM for DMing."""
    comments, in_capitals = terms.comments, terms.in_capitals >= terms.comments / 2

    def head(term: str) -> str:
        for ending, replacement in (("s", ""), ("es", ""), ("ies", "y"), ("ing", ""), ("ed", "")):
            stem = term.removesuffix(ending) + replacement
            if term.endswith(ending) and not term.endswith("ss") and stem in comments:
                # DOMS is no plural of dom, and "cutting" may be jargon where "cut" is not.
                is_plural = ending.endswith("s") and not in_capitals[term]
                if is_plural or (in_capitals[stem] and comments[stem] >= comments[term]):
                    return stem
        return term

    heads = terms.index.map(head)
    return terms.assign(score=terms.score.groupby(heads).transform("max"))[heads == terms.index]
