from sociolect.core.table import COMMUNITY, Column, result_table

TRENDS = result_table(
    "trends",
    "Change against earlier months: the significant words and senses, and every test of F and of bias",
    key=("community", "kind", "term"),
    columns=(
        COMMUNITY,
        Column("kind", "string", "emerging or fading (a word), sense, distinctiveness or bias"),
        Column("term", "string", "The word; word#sense; F; or a comparison, side and USAS category"),
        Column("description", "string", "The sense's description, or the category's name"),
        Column("before", "double", "A word's users in a million, a sense's share of users, F, or the lean"),
        Column("now", "double", "The same in this month"),
        Column("p_value", "double", "Two-sided"),
        Column("q_value", "double", "Benjamini-Hochberg's, over all the month's tests of this kind"),
        Column("significant", "boolean", "Whether q_value is within trends.fdr"),
        Column("compared_with", "array<string>", "The earlier months with results of this kind"),
        Column("comments", "bigint", "The community's comments in this month"),
        Column("comments_before", "double", "Their mean over the earlier months"),
        Column("coverage", "double", "The share of this month's days on which it has comments"),
        Column("coverage_before", "double", "The same over the earlier months"),
    ),
)

TABLES = (TRENDS,)
