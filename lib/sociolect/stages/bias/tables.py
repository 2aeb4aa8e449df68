from sociolect.core.table import COMMUNITY, Column, Holds, result_table

_COMPARISON = Column("comparison", "string", "The pair of target sets, such as gender")
_SIDE = Column("side", "string", "One of its two sets, such as female")
_TAG = Column("tag", "string", "A USAS tag, such as O4.2")
_LABEL = Column("label", "string", "The tag's name")
_PER_SIDE = ("community", "comparison", "side")
_UNCERTAINTY = (
    Column("bias_low", "double", "The lower end of bias's 95% interval, from models of resampled users"),
    Column("bias_high", "double", "Its upper end"),
    Column("q_value", "double", "The least false discovery rate at which the users' test finds this lean"),
    Column("significant", "boolean", "q_value is within bias.fdr and bias_low is over 0; null if not tested"),
)

BIAS_WORDS = result_table(
    "bias_words",
    "The words that lean most to each side of a comparison",
    key=(*_PER_SIDE, "word"),
    columns=(
        COMMUNITY,
        _COMPARISON,
        _SIDE,
        Column("word", "string", "The word, in lower case"),
        Column("word_class", "string", "adjective or noun"),
        Column("rank", "int", "1 for the side's word of greatest bias"),
        Column("bias", "double", "The lean to this side: by default the models' mean, less frequency's part"),
        *_UNCERTAINTY,
        Column("stability", "double", "The share of resampled models that list it on this side"),
        Column("raw_bias", "double", "cos(word, this side) - cos(word, the other side) in the saved model"),
        Column("frequency", "bigint", "Its occurrences in the text that was read"),
        Column("users", "bigint", "Users who wrote it; an unknown author counts as one"),
        Column(
            "users_near", "double", "Users who wrote it near this side's words; one who did both is split"
        ),
        Column("users_near_other", "double", "The same for the other side's words"),
        Column("salience", "double", "bias times the share of ranked words that are no more frequent"),
        Column("salience_rank", "int", "1 for the listed word of greatest salience"),
        Column("sentiment", "double", "VADER's compound score of the word alone, from -1 to 1"),
        Column("cluster", "int", "Its cluster in bias_clusters"),
        Column("tag", "string", "Its own USAS tag, if the lexicon has the word"),
        Column(
            "examples",
            "array<struct<id:string,text:string>>",
            "Sentences with it, and their comments",
            Holds.QUOTES,
        ),
    ),
)

BIAS_CLUSTERS = result_table(
    "bias_clusters",
    "Each side's listed words, grouped by meaning",
    key=(*_PER_SIDE, "cluster"),
    columns=(
        COMMUNITY,
        _COMPARISON,
        _SIDE,
        Column("cluster", "int", "From 1, in the order of the clusters' most biased words"),
        Column("words", "array<string>", "Its words, the most biased first"),
        Column("tags", "array<string>", "The commonest USAS tags of its words"),
        Column("labels", "array<string>", "Their names"),
        Column("borrowed", "boolean", "No word had a tag, so the tags are the nearest tagged cluster's"),
        Column("bias", "double", "Its words' mean bias"),
        Column("sentiment", "double", "Its words' mean sentiment"),
        Column("similarity", "double", "The mean cosine between two of its words"),
        Column("significant_words", "int", "How many of its words are significant"),
    ),
)

BIAS_CATEGORIES = result_table(
    "bias_categories",
    "The USAS categories that tag a side's clusters, or that lean to it significantly",
    key=(*_PER_SIDE, "tag"),
    columns=(
        COMMUNITY,
        _COMPARISON,
        _SIDE,
        _TAG,
        _LABEL,
        Column("rank", "int", "By clusters, then by words; ties share a rank; null if it tags no cluster"),
        Column("other_rank", "int", "Its rank on the other side; null if it tags no cluster there"),
        Column(
            "rank_difference", "int", "other_rank - rank, a null counting as one past the longer list's end"
        ),
        Column("clusters", "int", "The side's clusters with this tag"),
        Column("words", "int", "The words in them"),
        Column("top_words", "array<string>", "The most biased of those, ten at most"),
        Column("sentiment", "double", "The mean sentiment of those clusters"),
        Column(
            "bias", "double", "The mean lean to this side of all ranked words with the tag, listed or not"
        ),
        *_UNCERTAINTY,
        Column("stability", "double", "The share of resampled models that rank it higher on this side"),
    ),
)

BIAS_THEMES = result_table(
    "bias_themes",
    "Each side's clusters in the themes that earlier studies tested",
    key=(*_PER_SIDE, "theme"),
    columns=(
        COMMUNITY,
        _COMPARISON,
        _SIDE,
        Column("theme", "string", "career, family, arts, science or mathematics"),
        Column("clusters", "int", "The side's clusters with one of the theme's tags"),
        Column("words", "int", "The words in them"),
    ),
)

BIAS_SWEEPS = result_table(
    "bias_sweeps",
    "Each side's ten leading categories at other values of r and of the minimum count",
    key=(*_PER_SIDE, "parameter", "value", "tag"),
    columns=(
        COMMUNITY,
        _COMPARISON,
        _SIDE,
        Column("parameter", "string", "reduction or min_count"),
        Column("value", "double", "The parameter's value"),
        _TAG,
        _LABEL,
        Column("rank", "int", "The category's rank at that value"),
        Column("clusters", "int", "The clusters that it tags"),
        Column("share", "double", "Their share of the side's clusters"),
        Column("categories", "int", "The distinct categories of the side at that value"),
    ),
)

BIAS_SUMMARIES = result_table(
    "bias_summaries",
    "Every comparison in every community, and why one could not be made",
    key=("community", "comparison"),
    columns=(
        COMMUNITY,
        _COMPARISON,
        Column("reason", "string", "Why there are no results; null if there are"),
        Column("side_1", "string", "The first side, by name"),
        Column("side_2", "string", "The second side"),
        Column("missing_words", "array<string>", "Target words that the model lacks"),
        Column("mentions_1", "bigint", "Occurrences of the first side's target words in the training text"),
        Column("mentions_2", "bigint", "The same for the second side"),
        Column("words", "bigint", "Words of text that were read, and on which the users' test rests"),
        Column("trained_words", "bigint", "Those that the main model trained on"),
        Column("users", "bigint", "The users who wrote what was read"),
        Column("resamples", "int", "Models of random halves of the users"),
        Column("candidates", "int", "The words that were ranked"),
        Column("significant_words", "int", "The significant ones, on both sides; null if not tested"),
        Column("frequency_correlation", "double", "Spearman's of frequency and raw bias to the first side"),
        Column("sentiment_1", "double", "The mean sentiment of the first side's listed words"),
        Column("sentiment_2", "double", "The same for the second side"),
        Column("sentiment_p", "double", "Two-sided permutation p-value of the difference, over words"),
        Column(
            "model", "string", "The main model, for gensim's KeyedVectors.load, from the warehouse's root"
        ),
    ),
)

WEAT = result_table(
    "weat",
    "Word-embedding association tests (Caliskan et al. 2017) on each community's model",
    key=("community", "comparison", "test"),
    columns=(
        COMMUNITY,
        Column("comparison", "string", "What the test is about: gender, pleasantness or permanence"),
        Column("test", "string", "Its name, such as math-arts"),
        Column("reason", "string", "Why it could not be made; null if it was"),
        Column("effect_size", "double", "Cohen's d; positive where the stereotype that is tested for holds"),
        Column("effect_low", "double", "The lower end of its 95% interval, from models of resampled users"),
        Column("effect_high", "double", "Its upper end"),
        Column("p_value", "double", "One-sided, over permutations of the words; the model counts as given"),
        Column("missing_words", "array<string>", "The test's words that the model lacks"),
    ),
)

TABLES = (BIAS_WORDS, BIAS_CLUSTERS, BIAS_CATEGORIES, BIAS_THEMES, BIAS_SWEEPS, BIAS_SUMMARIES, WEAT)
