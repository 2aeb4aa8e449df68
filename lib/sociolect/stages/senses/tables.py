from sociolect.core.table import COMMUNITY, Column, Holds, result_table
from sociolect.stages.words.tables import WORD

UNKNOWN = 0  # the sense of an occurrence that is far from all of its word's senses
UNKNOWN_DESCRIPTION = "none of the known senses"
ANY_SENSE = -1  # in working rows only: counts a word's users, whatever they meant
SUMS = ("seen", "doubt", "weight", "square")  # what a part of a match counts, for each sense
# What the screen needs of a word to compare a community with the others, in uses by different users.
FEWEST_HERE, FEWEST_ELSEWHERE = 8, 20
LEAST_GAP = 0.25  # between an own sense's share of the word's users here and that elsewhere

INVENTORY = Column("inventory", "int", "The version of the study's senses, from 1")
SENSE = Column("sense", "int", "The sense's number for its word, from 1; 0 is none of the known senses")
_USERS = Column("users", "double", "Users of the sense in the community's sample; an estimate if partial")
_SAMPLED = Column("sampled_users", "bigint", "Users of the word there whose sentences were encoded")

SENSES = result_table(
    "senses",
    "What each sense means. Within an inventory, a word's sense number never takes another meaning",
    key=("inventory", "word", "sense"),
    columns=(
        INVENTORY,
        WORD,
        Column("sense", "int", "The sense's number for its word, from 1"),
        Column("description", "string", "Its context words and best substitutes, in one line"),
        Column("substitutes", "array<string>", "Words that the encoder would put in its place"),
        Column("context_words", "array<string>", "Words that are typical of its sentences"),
        Column(
            "examples",
            "array<struct<id:string,text:string>>",
            "Typical sentences, cleaned, and their comments",
            Holds.QUOTES,
        ),
        Column("size", "int", "How many of the word's induction examples have this sense"),
        Column("recipe", "string", "JSON: the method, model, revision and layers that made the inventory"),
    ),
    per_period=False,
)

DESCRIBED = SENSES.schema("sense", "description", "substitutes", "context_words", "examples", "size")

SENSE_MODELS = result_table(
    "sense_models",
    "What matching needs to know of each word's senses",
    key=("inventory", "word"),
    columns=(
        INVENTORY,
        WORD,
        Column("senses", "array<int>", "The numbers of the word's senses"),
        Column("prototypes", "binary", "Rows of float16 vectors, or of int32 pieces for substitutes"),
        Column("prototype_senses", "array<int>", "The sense of each row"),
        Column("floor", "float", "The similarity under which an occurrence has no known sense"),
        Column(
            "source_ids", "array<string>", "The comments that the senses were induced from", Holds.SOURCE_IDS
        ),
    ),
    per_period=False,
)

SENSE_COUNTS = result_table(
    "sense_counts",
    "The users of each sense in each community",
    key=("inventory", "community", "word", "sense"),
    columns=(
        INVENTORY,
        COMMUNITY,
        WORD,
        SENSE,
        _USERS,
        Column("users_se", "double", "The standard error that the budget adds to users; 0 without one"),
        Column("share", "double", "users over the word's users there; a user may have several senses"),
        Column("npmi", "double", "NPMI of sense and community; null with only one community"),
        _SAMPLED,
    ),
)

SENSE_SCORES = result_table(
    "sense_scores",
    "How specific to a community the commonest sense of each of its frequent words is",
    key=("inventory", "community", "word"),
    columns=(
        INVENTORY,
        COMMUNITY,
        WORD,
        Column(
            "sense", "int", "As in sense_counts; null if the word has no senses, and is taken to have one"
        ),
        _USERS,
        Column("npmi", "double", "NPMI of that sense and the community"),
        Column("npmi_se", "double", "The standard error that the budget adds to npmi; 0 without one"),
        Column("share", "double", "The share of the word's users there who use that sense"),
        Column(
            "share_elsewhere",
            "double",
            "The same in all other communities; near share, only the word stands out",
        ),
        _SAMPLED,
        Column("partial", "boolean", "Whether a budget left words or sentences of this run out"),
        Column("description", "string", "The sense's description in senses"),
        Column(
            "example", "string", "A typical sentence of that sense from the community, cleaned", Holds.TEXT
        ),
        Column("example_id", "string", "The comment that holds it", Holds.COMMENT_ID),
    ),
)

OWN_SENSES = result_table(
    "own_senses",
    "The shared words that each community uses in its own sense, and the leads that fell short of that",
    key=("community", "word"),
    columns=(
        INVENTORY,
        COMMUNITY,
        Column("word", "string", "In lower case. A watched phrase has a space between its tokens"),
        Column("rank", "int", "From 1: the significant ones, then the others, each by score"),
        Column("score", "double", "How far its meaning here is from that elsewhere"),
        Column("sense", "int", "Its number in senses. A lead that is not significant may have none"),
        _USERS,
        Column("share", "double", "The share of the word's users here who mean it so"),
        Column("share_elsewhere", "double", "The same in the other communities"),
        Column("sampled_users", "bigint", "The users here whose sentences were encoded, on whom share rests"),
        Column("sampled_elsewhere", "bigint", "The same for share_elsewhere"),
        Column(
            "p_value",
            "double",
            "Of its use here against that elsewhere; null if too slight for a difference of meaning",
        ),
        Column("q_value", "double", "The false discovery rate, over all words and communities of the study"),
        Column("significant", "boolean", "Whether q_value is at most senses.fdr"),
        Column("description", "string", "The sense in one line"),
        Column("phrases", "array<string>", "Fixed phrases that carry the sense here, commonest first"),
        Column("used_like", "array<string>", "Words that are used as it is here"),
        Column("used_like_elsewhere", "array<string>", "Words that are used as it is elsewhere"),
        Column(
            "examples",
            "array<struct<id:string,text:string>>",
            "Typical sentences of the sense from the community, cleaned, and their comments",
            Holds.QUOTES,
        ),
        Column(
            "examples_elsewhere",
            "array<struct<id:string,text:string,community:string>>",
            "Typical sentences of its other uses, from other communities",
            Holds.QUOTES,
        ),
    ),
)

TABLES = (SENSES, SENSE_MODELS, SENSE_COUNTS, SENSE_SCORES, OWN_SENSES)
