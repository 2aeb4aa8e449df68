from dataclasses import replace

from sociolect.core.table import COMMUNITY, RUN_ID, STUDY, Column, Holds, Table, result_table

MODEL = Column("model", "string", "The vectors in context_models; only sums of the same ones can be compared")
_TERM = Column("word", "string", "A word with a meaning of its own, or a watched word or phrase")
MOST_USERS = 100  # of a word in one community: more would add little but the weight of large communities

CONTEXT_MODELS = Table(
    "context_models",
    "A study's word vectors. All of its months share one set, and each longer period has its own",
    key=("study", "model"),
    columns=(
        STUDY,
        Column("model", "string", "A hash of the settings, and of the period unless it is a month"),
        Column("trained_on", "string", "The period whose text they were learnt from"),
        Column("words", "array<string>", "The words that have a vector, commonest first"),
        Column(
            "vectors", "binary", "A row of 64 float16 for each word: whitened, and weighted by its rarity"
        ),
        Column("source_ids", "array<string>", "The comments that they were learnt from", Holds.SOURCE_IDS),
        RUN_ID,
    ),
    partitioned_by=("study", "model"),
)

CONTEXT_SUMS = result_table(
    "context_sums",
    "The words around each word in each community, as one vector",
    key=("community", "word"),
    columns=(
        MODEL,
        COMMUNITY,
        replace(_TERM, holds=Holds.WORD),
        Column("users", "bigint", "Its users in the comments that were read"),
        Column("summed", "int", f"Uses summed: up to {MOST_USERS}, one for each user, thread and wording"),
        Column("mean", "binary", "The sum of their contexts over summed, as 192 int8 in units of 1/256"),
    ),
)

CONTEXT_TOTALS = result_table(
    "context_totals",
    "The rows of context_sums, added up over the communities",
    key=("word",),
    columns=(
        MODEL,
        _TERM,
        Column("users", "bigint", "The sum of users"),
        Column("summed", "bigint", "The sum of summed"),
        Column("total", "binary", "The sum of summed times mean, as 192 int32 in units of 1/256"),
    ),
)

TABLES = (CONTEXT_MODELS, CONTEXT_SUMS, CONTEXT_TOTALS)
