from sociolect.core.table import COMMUNITY, Column, Holds, result_table

JARGON = result_table(
    "jargon",
    "Each community's glossary: its own words, senses and phrases, most characteristic first",
    key=("community", "term"),
    columns=(
        COMMUNITY,
        Column("term", "string", "In lower case; it stands for its plural too"),
        Column("rank", "int", "1 for the highest score"),
        Column("score", "double", "The log of its use over the expected, adjusted for the marks of jargon"),
        Column("kind", "string", "word, phrase, or sense for a shared word with a meaning of its own here"),
        Column("expansion", "string", "What an abbreviation likely stands for, from the community's text"),
        Column("expansion_comments", "bigint", "Comments there that have the expansion"),
        Column("sense", "int", "For a sense, its number in senses"),
        Column("description", "string", "For a sense, its description in senses"),
        Column("users", "bigint", "Users of the term, or an estimate for the sense, in the sample"),
        Column("comments", "bigint", "Comments that have the term, copied passages aside"),
        Column("threads", "bigint", "Their threads; null where the source names none"),
        Column("days", "bigint", "Their dates; null where the source gives none"),
        Column(
            "support", "bigint", "Users without its busiest thread, two days or wording: the least of these"
        ),
        Column("users_elsewhere", "bigint", "Its users in all other communities"),
        Column("ratio", "double", "How many times commoner it is here than elsewhere, by support, smoothed"),
        Column("ratio_low", "double", "A one-sided 99% lower bound on that ratio"),
        Column("example", "string", "A sentence from the community, cleaned", Holds.TEXT),
        Column("example_id", "string", "The comment that holds it", Holds.COMMENT_ID),
    ),
)

TABLES = (JARGON,)
