"""What was found in one community, cut to what a reader takes in."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sociolect.read.results import Results
from sociolect.read.results.own_senses import own_senses, with_scores
from sociolect.stages.bias.tables import BIAS_SUMMARIES, BIAS_WORDS
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.stages.jargon.tables import JARGON
from sociolect.stages.social.tables import COMMUNITY_NEIGHBOURS, COMMUNITY_PROFILES
from sociolect.stages.trends.tables import TRENDS
from sociolect.stages.words.tables import WORD_SCORES
from sociolect.text.cleaning import PLACEHOLDERS

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Findings:
    """A stage that has not run gives an empty table."""

    study: str
    period: str
    community: str
    profile: dict[str, Any]
    neighbours: "pd.DataFrame"
    jargon: "pd.DataFrame"
    words: "pd.DataFrame"
    senses: "pd.DataFrame"
    bias_summaries: "pd.DataFrame"
    bias_words: "pd.DataFrame"
    trends: "pd.DataFrame"


def find(results: Results, typed_name: str, top: int, *, sense_scores: bool = True) -> Findings:
    """Without `sense_scores`, own senses lack their NPMI, and two large tables stay unread."""
    name = results.community(typed_name)
    profile = results.rows(COMMUNITIES, community=name).drop(columns="reason")
    profile = profile.merge(results.rows(COMMUNITY_PROFILES, community=name), "left").astype(object)
    words = results.rows(WORD_SCORES, community=name)
    words = words[(words.npmi > 0) & ~words.word.isin(PLACEHOLDERS)]
    senses = own_senses(results, community=name).head(top)
    leaning = results.rows(BIAS_WORDS, community=name)
    leaning = leaning.sort_values(["significant", "rank"], ascending=[False, True])
    trends = results.rows(TRENDS, community=name, significant=True)
    return Findings(
        results.study,
        results.period,
        name,
        profile=profile.where(profile.notna(), None).iloc[0].to_dict(),
        neighbours=results.rows(COMMUNITY_NEIGHBOURS, community=name).sort_values("rank").head(5),
        jargon=results.rows(JARGON, community=name).sort_values("rank").head(top),
        words=words.sort_values(["npmi", "word"], ascending=[False, True]).head(top),
        senses=with_scores(results, senses) if sense_scores else senses,
        bias_summaries=results.rows(BIAS_SUMMARIES, community=name).sort_values("comparison"),
        bias_words=leaning.groupby(["comparison", "side"]).head(top),
        trends=trends.sort_values(["q_value", "term"]).groupby("kind").head(top),
    )
