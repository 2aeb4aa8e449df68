from dataclasses import replace

from sociolect.core.table import COMMUNITY, RUN_ID, Column, Holds, Table

MONTH = Column("month", "string", "The month of posting in UTC, as 2019-05, or undated")
AUTHOR = Column(
    "author_id", "string", "A keyed pseudonym of the author's name; null if deleted or unknown", Holds.AUTHOR
)
PATH = Column("path", "string", "The source file or Delta table, or DataFrame and its place among the inputs")

# When copies of a comment differ, the later state in this list wins.
BODY_STATES = ("missing", "removed", "text", "deleted")

COMMENTS = Table(
    "comments",
    "Every ingested comment, once. A removed or deleted one keeps its row, with a null body",
    key=("id",),
    columns=(
        Column(
            "id",
            "string",
            "Reddit's id; t3_<id> for a post; <forum>:<id> elsewhere; a hash if it had none. "
            "A plus and a mark follow it if a different comment had the same id",
            Holds.COMMENT_ID,
        ),
        MONTH,
        COMMUNITY,
        AUTHOR,
        Column("created_at", "timestamp", "When it was posted"),
        Column("parent_id", "string", "What it answers: t1_ and a comment's id, or link_id at the top level"),
        Column("link_id", "string", "Its thread, as t3_<id>"),
        Column("body", "string", "The text, with u/ mentions as pseudonyms", Holds.TEXT),
        Column("body_state", "string", "text, removed (by a moderator), deleted (by its author) or missing"),
        Column("edited_at", "timestamp", "When this text was last edited, if the source tells"),
        Column("posted_as", "string", "bot or moderator, where the account or the source says so"),
        Column("digest", "bigint", "A hash of the other columns, by which changed months are found"),
    ),
    partitioned_by=("month",),
    is_cut_to_study=True,
)

FIELDS = [name for name in COMMENTS.column_names if name != "digest"]
TIMES = [column.name for column in COMMENTS.columns if column.sql_type == "timestamp"]

AUTHOR_ACTIVITY = Table(
    "author_activity",
    "Each author's top-level comments in all that was read, communities that were filtered out included",
    key=("month", "author_id", "community"),
    columns=(
        MONTH,
        AUTHOR,
        COMMUNITY,
        Column("top_level_comments", "bigint", "Comments that answer a post directly"),
        Column(
            "id_hashes", "array<bigint>", "Hashes of their ids, so that overlapping files count each once"
        ),
    ),
    partitioned_by=("month",),
)

ID_PREFIXES = Table(
    "id_prefixes",
    "How the comment ids of each month start, so that ingest looks for copies only where they may be",
    key=("month", "prefix"),
    columns=(MONTH, Column("prefix", "string", "The first two characters after any t3_, or # for a hash")),
)

INGESTED_FILES = Table(
    "ingested_files",
    "The latest reading of each source. lines = stored + duplicates + filtered + rejected",
    key=("path",),
    columns=(
        PATH,
        Column("signature", "string", "A hash of the file's size and time and of the ingest settings"),
        Column(
            "status",
            "string",
            "ingested; skipped, if it holds only posts; failed, with none of its rows stored; or unfinished",
        ),
        Column("error", "string", "Why it failed"),
        Column("bytes", "bigint", "Its size"),
        Column("lines", "bigint", "Its records; blank lines and headers are not counted"),
        Column("stored", "bigint", "Comments that were new to the warehouse"),
        Column("duplicates", "bigint", "Records that were merged into another copy"),
        Column("filtered", "bigint", "Sound records that were not wanted"),
        Column("filtered_by_reason", "string", "The same by reason, as JSON"),
        Column("rejected", "bigint", "Records that could not be read; see rejected_lines"),
        Column("months", "array<string>", "The months of its stored and duplicate records"),
        Column("missing_fields", "array<string>", "Which of author, id, parent and date none of them had"),
        RUN_ID,
    ),
)

REJECTED_LINES = Table(
    "rejected_lines",
    "Each line of an ingested file that could not be read, without its text",
    key=("path", "line"),
    columns=(
        PATH,
        Column(
            "line", "bigint", "From 1, after decompression; for Parquet and JSON arrays, the record's number"
        ),
        Column("reason", "string", "What is wrong with it"),
        RUN_ID,
    ),
)

FORGOTTEN_AUTHORS = Table(
    "forgotten_authors",
    "Authors whose comments were erased, and are refused by later ingests",
    key=("author_id", "run_id"),
    columns=(
        replace(AUTHOR, holds=None),  # the one place that must remember them
        Column(
            "comment_ids", "array<string>", "Their comments, which other sources may give without an author"
        ),
        RUN_ID,
    ),
)

TABLES = (COMMENTS, AUTHOR_ACTIVITY, ID_PREFIXES, INGESTED_FILES, REJECTED_LINES, FORGOTTEN_AUTHORS)
