"""A word or phrase in its contexts."""

import pandas as pd

from sociolect.read.results import Results
from sociolect.read.results.marking import sql_pattern, term_pattern
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.text.cleaning import readable

_CONTEXT = 60  # characters on each side
_HAS_WORD = "contains(lower(text), :term)"  # quick, but it also finds the word inside others
_HAS_PHRASE = "regexp_extract(lower(text), :term, 0) <> ''"  # as both DuckDB and Spark can test a pattern


def concordance(results: Results, word: str, communities: list[str], lines: int) -> pd.DataFrame:
    """community, id, left, word and right: each community's share of the lines, one from a comment.

    The sample is in random order, so its first comments with the word are a fair draw of them.
    """
    pattern = term_pattern(word)
    has_term, term = (_HAS_PHRASE, sql_pattern(word)) if " " in word else (_HAS_WORD, word)
    rows: list[tuple[str, ...]] = []
    names = {f"community{number}": name for number, name in enumerate(communities)}
    query = f"""SELECT community, id, text FROM sample
                WHERE study = :study AND period = :period AND community IN (:{", :".join(names)})
                  AND {has_term} ORDER BY position, id LIMIT 20000"""
    found = results.reader.sql(
        query, [SAMPLE], study=results.study, period=results.period, term=term, **names
    )
    for number, community in enumerate(communities):
        comments = found.loc[found.community == community, ["id", "text"]]
        wanted = len(rows) + len(range(number, lines, len(communities)))
        for comment_id, text in comments.itertuples(index=False):
            if len(rows) == wanted:
                break
            if use := pattern.search(text):
                left, right = readable(text[: use.start()]), readable(text[use.end() :])
                rows.append((community, comment_id, left[-_CONTEXT:], use[0], right[:_CONTEXT]))
    return pd.DataFrame(rows, columns=["community", "id", "left", "word", "right"])


def phrase_users(results: Results, phrase: str) -> pd.DataFrame:
    """community and users. No table counts phrases, so this reads the whole sample."""
    query = f"""SELECT community, count(DISTINCT coalesce(author_id, id)) AS users FROM sample
                WHERE study = :study AND period = :period AND {_HAS_PHRASE} GROUP BY community"""
    return results.reader.sql(
        query, [SAMPLE], study=results.study, period=results.period, term=sql_pattern(phrase)
    )
