from dataclasses import replace

from sociolect.core.table import COMMUNITY, Column, Holds, result_table

WORD = Column("word", "string", "A token of BERT's basic tokeniser, in lower case")
_ANY_WORD = replace(WORD, holds=Holds.WORD)  # these tables have rare ones too, such as a name
USERS = Column(
    "users", "bigint", "Users who used it in the community's sample; an unknown author counts as one"
)

WORD_COUNTS = result_table(
    "word_counts",
    "Every word of each community's sample",
    key=("community", "word"),
    columns=(
        COMMUNITY,
        _ANY_WORD,
        USERS,
        Column("occurrences", "bigint", "How often it occurs there"),
        Column("rank", "int", "1 for the word with most users; ties break by the word"),
        Column("top_share", "double", "rank over the community's distinct words: 0.1 or less is its top 10%"),
    ),
)

WORD_SCORES = result_table(
    "word_scores",
    "How specific each of a community's frequent words is to it",
    key=("community", "word"),
    columns=(
        COMMUNITY,
        _ANY_WORD,
        USERS,
        Column("pmi", "double", "Pointwise mutual information of word and community, in nats"),
        Column("npmi", "double", "PMI normalised to -1..1"),
        Column("tfidf", "double", "(1 + log10 users) * log10(communities / communities that use it)"),
        Column(
            "jsd", "double", "Its part of the Jensen-Shannon divergence from the rest; negative if rarer here"
        ),
        Column(
            "log_odds_z", "double", "z-score of the log-odds ratio against the rest, with a Dirichlet prior"
        ),
        Column(
            "textrank", "double", "PageRank among neighbouring nouns and adjectives; null for other words"
        ),
    ),
)

TABLES = (WORD_COUNTS, WORD_SCORES)
