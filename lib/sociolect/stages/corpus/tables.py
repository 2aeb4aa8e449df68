from sociolect.core.table import COMMUNITY, Column, Holds, result_table

COMMUNITIES = result_table(
    "communities",
    "Every community of the period, and why each one left out was left out",
    key=("community",),
    columns=(
        COMMUNITY,
        Column("comments", "bigint", "All its comments, removed ones included"),
        Column("users", "bigint", "Distinct known authors; 0 where the source names none"),
        Column("without_text", "bigint", "Comments that were removed, deleted or empty"),
        Column("by_bots", "bigint", "Comments left out because a bot wrote them"),
        Column("by_moderators", "bigint", "Comments left out as moderators' notices"),
        Column("templated", "bigint", "Comments left out as repeats of a template"),
        Column("usable", "bigint", "What remains; null, like the three above, if it was not chosen"),
        Column("english_share", "double", "The share that is English, estimated from its longer comments"),
        Column("sampled", "bigint", "Its comments in sample"),
        Column("included", "boolean", "Whether the study covers it"),
        Column("reason", "string", "Why it was left out"),
    ),
    is_cut_to_study=True,
)

BOILERPLATE = result_table(
    "boilerplate",
    "The comments that were left out of the analysis as not being people's own talk",
    key=("id",),
    columns=(
        Column("id", "string", "The comment's id in comments", Holds.COMMENT_ID),
        COMMUNITY,
        Column("reason", "string", "bot, moderator or template"),
    ),
)

SAMPLE = result_table(
    "sample",
    "A seeded, uniform sample of each included community's usable comments",
    key=("id",),
    columns=(
        Column("id", "string", "The comment's id in comments", Holds.COMMENT_ID),
        COMMUNITY,
        Column("author_id", "string", "The author's pseudonym, if known", Holds.AUTHOR),
        Column("link_id", "string", "The thread, if known"),
        Column("created_at", "timestamp", "When it was posted, if known"),
        Column("position", "int", "The order of drawing, from 1: the first n are a uniform sample too"),
        Column(
            "text",
            "string",
            "The cleaned text, with xxnum, xxuser and xxsub for numbers and mentions",
            Holds.TEXT,
        ),
    ),
)

TABLES = (COMMUNITIES, BOILERPLATE, SAMPLE)
