"""Why a word has no senses: the first of the senses stage's conditions that it fails."""

import unicodedata
from math import ceil
from typing import NamedTuple

from sociolect.core.run import Run
from sociolect.read.results import Results
from sociolect.read.results.own_senses import is_untested
from sociolect.stages.contexts.tables import CONTEXT_SUMS, CONTEXT_TOTALS
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.tables import FEWEST_ELSEWHERE, FEWEST_HERE, OWN_SENSES
from sociolect.stages.words.tables import WORD_COUNTS
from sociolect.text.cleaning import PLACEHOLDERS
from sociolect.text.terms import FUNCTION_WORDS, as_term, is_content_word

_NAMED = 3  # communities


class Reason(NamedTuple):
    """`name` is for programs. `text` ends the sentence "It has no senses: …"."""

    name: str
    text: str
    can_be_helped: bool = True


def why_no_senses(results: Results, term: str) -> Reason:
    run = results.runs().get("senses")
    if run is None:
        return Reason("not_run", "the senses stage has not run")
    if reason := _of_the_run(results, run):
        return reason
    settings = results.planner.settings_of(run)
    if term in map(as_term, settings.watch):
        text = "it is watched, but none of its uses is among the sentences that could be examined"
        return Reason("no_usable_uses", text, can_be_helped=False)
    if " " in term:
        return Reason("phrase_not_watched", "a phrase gets senses only when it is watched")
    sampled = results.rows(COMMUNITIES, ["sampled"], included=True).sampled
    if settings.senses.method != "contrast":
        return _under_clustering(results, term, run, settings.senses, len(sampled))
    if len(sampled) < 2:
        text = "senses are found by comparing communities, and the study has only one"
        return Reason("one_community", text)
    most = settings.contexts.comments
    cut = f". Only {most:,} comments of each community were read for this" * bool(sampled.max() > most)
    return _before_the_screen(results, term, cut) or _after_the_screen(results, term, settings.senses.leads)


def _of_the_run(results: Results, run: Run) -> Reason | None:
    if run.status == "failed":
        return Reason("failed", "the senses stage failed, and `sociolect status` has its error")
    if run.status != "done":
        return Reason("unfinished", "the senses stage is still running, or was stopped")
    if results.states()["senses"] == "damaged" and not is_untested(results):
        return Reason("damaged", "the tables of senses are damaged")
    # The counts that would explain it are then not those that the stage went by.
    tokens = {name: other.outputs.get("token") for name, other in results.runs().items()}
    read = run.inputs if tokens["senses"] else {}  # format 1 recorded no tokens
    if any(tokens.get(name) not in (None, token) for name, token in read.items()):
        return Reason("outdated", "the words have been counted again since the senses were found")
    return None


def _before_the_screen(results: Results, word: str, cut: str) -> Reason | None:
    if not is_content_word(word):
        kind = "a word of grammar" if word in FUNCTION_WORDS else "not a whole, ordinary word"
        return Reason("not_a_content_word", f"it is {kind}, and the search for own senses leaves those out")
    sums = results.rows(CONTEXT_SUMS, ["community", "summed"], word=word)
    sums = sums.sort_values(["summed", "community"], ascending=[False, True])
    enough = sums[sums.summed >= FEWEST_HERE]
    if enough.empty:
        most = f", and the most is {sums.summed.iloc[0]}, in r/{sums.community.iloc[0]}" if len(sums) else ""
        text = f"too few people use it in any one community. It takes {FEWEST_HERE}, in different threads"
        return Reason("too_few_here", text + most + cut)
    elsewhere = results.rows(CONTEXT_TOTALS, ["summed"], word=word).summed.sum() - enough.summed
    if elsewhere.max() >= FEWEST_ELSEWHERE:
        return None
    home, here, others = enough.community.iloc[0], enough.summed.iloc[0], elsewhere.iloc[0]
    text = (
        f"too few people use it outside r/{home}. A comparison takes {FEWEST_ELSEWHERE}, in different "
        f"threads, and it has {others}"
    )
    own = ". It is that community's own word" * bool(here > 2 * others)
    return Reason("too_few_elsewhere", text + own + cut)


def _after_the_screen(results: Results, word: str, most: int) -> Reason:
    leads = results.rows(OWN_SENSES, ["community", "rank", "p_value"], word=word)
    if leads.empty:
        text = (
            "no community uses it differently enough from the others. "
            f"At most the {most:,} words that differ most in each are examined closely"
        )
        return Reason("not_different", text)
    leads = leads.sort_values(["rank", "community"])
    slight = leads[leads.p_value.isna()]
    names = list((slight if len(slight) else leads).community)
    more = f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
    where = ", ".join(f"r/{name}" for name in names[:_NAMED]) + more
    if len(slight):
        text = (
            f"it stood out in {where}, but the difference is one of topic, or too slight for one of meaning"
        )
        return Reason("too_slight", text)
    return Reason("not_significant", f"it stood out in {where}, but by no more than chance could explain")


def _under_clustering(
    results: Results, word: str, run: Run, settings: SenseSettings, communities: int
) -> Reason:
    """The conditions of Lucy & Bamman (2021), as stages/senses/vocabulary.py has them."""
    if word in PLACEHOLDERS or any(map(_is_emoji, word)):
        return Reason("not_a_content_word", "it is an emoji or a placeholder, and those get none")
    counts = results.rows(WORD_COUNTS, ["users", "top_share"], word=word)
    if (users := counts.users.sum()) < settings.min_users:
        return Reason("too_few_users", f"it takes {settings.min_users:,} users in all, and it has {users:,}")
    if counts.top_share.min() > settings.top_share:
        text = f"in no community is it among the commonest {100 * settings.top_share:g}% of words"
        return Reason("not_frequent", text)
    widely = max(min(2, communities), ceil(settings.min_community_share * communities))
    if len(counts) < widely:
        text = f"it must be used in {widely:,} communities, and is used in {len(counts):,}"
        return Reason("too_few_communities", text)
    has_budget = settings.induction_pieces or settings.matching_pieces
    if has_budget and run.counts.get("words", 0) < settings.max_words:
        return Reason("budget", "the study's budget for encoding sentences ran out before its turn")
    text = f"the study finds the senses of at most {settings.max_words:,} words, and others came first"
    return Reason("max_words", text)


def _is_emoji(character: str) -> bool:
    return unicodedata.category(character) == "So" or "\U0001f000" <= character <= "\U0001faff"
