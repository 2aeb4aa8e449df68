"""A word in its contexts."""

import re

import pandas as pd

from sociolect.read.results import Results
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.text.cleaning import readable

_CONTEXT = 60  # characters on each side


def concordance(results: Results, word: str, communities: list[str], lines: int) -> pd.DataFrame:
    """community, id, left, word and right: each community's share of the lines, one from a comment.

    The sample is in random order, so its first comments with the word are a fair draw of them.
    """
    # The query also finds the word inside others.
    edge = r"(?<![^\W_]){}(?![^\W_])" if word.isalnum() else "{}"
    pattern = re.compile(edge.format(re.escape(word)), re.IGNORECASE)
    rows: list[tuple[str, ...]] = []
    names = {f"community{number}": name for number, name in enumerate(communities)}
    query = f"""SELECT community, id, text FROM sample
                WHERE study = :study AND period = :period AND community IN (:{", :".join(names)})
                  AND contains(lower(text), :word) ORDER BY position, id LIMIT 20000"""
    found = results.reader.sql(
        query, [SAMPLE], study=results.study, period=results.period, word=word, **names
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
