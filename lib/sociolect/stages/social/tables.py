from sociolect.core.table import COMMUNITY, Column, result_table

MEASURES = ("distinctiveness", "word_part", "sense_part")
ATTRIBUTES = ("size", "activity", "loyalty", "density")

MEASURE = Column("measure", "string", "distinctiveness, word_part or sense_part")
REASON = Column("reason", "string", "Why there is no number")

COMMUNITY_PROFILES = result_table(
    "community_profiles",
    "How distinctive each community's language is, and how its members behave",
    key=("community",),
    columns=(
        COMMUNITY,
        Column(
            "distinctiveness", "double", "F: the share of its scored words above a cut-off, by word or sense"
        ),
        Column("distinctiveness_low", "double", "The lower end of F's 95% interval"),
        Column("distinctiveness_high", "double", "The upper end of F's 95% interval"),
        Column("word_part", "double", "The share whose NPMI is above the cut-off"),
        Column("sense_part", "double", "The share whose sense NPMI is above the cut-off"),
        Column("scored_words", "bigint", "The denominator of those shares"),
        Column(
            "common_size", "bigint", "The comments on which they were measured, alike for all communities"
        ),
        Column("size", "bigint", "Distinct known authors of all its comments"),
        Column("activity", "double", "Comments for each known author"),
        Column(
            "loyalty", "double", "Among its regular top-level commenters, the share who put half or more here"
        ),
        Column(
            "density",
            "double",
            "The share of pairs of its most active users in which one replied to the other",
        ),
        Column("subscribers", "bigint", "From social.metadata"),
        Column("topic", "string", "From social.metadata"),
        Column("reason", "string", "Why each figure that is missing is missing"),
    ),
)

HYPOTHESIS_TESTS = result_table(
    "hypothesis_tests",
    "One-sided Mann-Whitney U tests of each attribute, between the less and the more distinctive half",
    key=("measure", "attribute"),
    columns=(
        MEASURE,
        Column(
            "attribute", "string", "size, activity, loyalty, density, subscribers or subscribers_per_user"
        ),
        Column("expected", "string", "higher or lower: the hypothesis on the more distinctive half"),
        Column("communities", "int", "Communities with both figures"),
        Column("median_low", "double", "The attribute's median in the less distinctive half"),
        Column("median_high", "double", "The same in the more distinctive half"),
        Column("u", "double", "The more distinctive half's U"),
        Column("effect", "double", "Rank-biserial correlation, -1..1; positive if that half is higher"),
        Column("p_value", "double", "One-sided, in the expected direction"),
        Column("p_holm", "double", "The same after Holm's correction over the measure's attributes"),
        Column("significant", "boolean", "Whether p_holm is under 0.05"),
        REASON,
    ),
)

REGRESSIONS = result_table(
    "regressions",
    "Least squares of distinctiveness on the z-scored attributes",
    key=("model", "term"),
    columns=(
        Column("model", "string", "attributes, or with_topic"),
        Column("term", "string", "intercept, an attribute, or topic"),
        Column("coefficient", "double", "The change in F for one standard deviation"),
        Column("standard_error", "double", "Robust to unequal variances (HC3)"),
        Column("low", "double", "The lower end of the coefficient's 95% interval"),
        Column("high", "double", "Its upper end"),
        Column("p_value", "double", "Two-sided, from the robust error"),
        Column("vif", "double", "Variance inflation factor; above about 5, the terms are hard to tell apart"),
        Column("r_squared", "double", "Of the model"),
        Column("adjusted_r_squared", "double", "Of the model"),
        Column("communities", "int", "Communities with every figure of the model"),
        REASON,
    ),
)

TOPIC_MEANS = result_table(
    "topic_means",
    "Mean distinctiveness by topic; empty without topics in social.metadata",
    key=("topic",),
    columns=(
        Column("topic", "string", "From social.metadata"),
        Column("communities", "int", "Its communities that have an F"),
        Column("distinctiveness", "double", "Their mean F"),
        Column("low", "double", "The lower end of the mean's 95% t interval; null for one community"),
        Column("high", "double", "Its upper end"),
    ),
)

USER_TESTS = result_table(
    "user_tests",
    "Within each community: does the share of a user's words that are distinctive go with their place in it?",
    key=("community", "measure", "attribute"),
    columns=(
        COMMUNITY,
        MEASURE,
        Column("attribute", "string", "loyalty (one-sided U test), activity or closeness (Pearson)"),
        Column("users", "bigint", "The sample's users with both figures"),
        Column("effect", "double", "Rank-biserial correlation for loyalty, otherwise Pearson's r"),
        Column("mean_loyal", "double", "For loyalty, the mean share among loyal users"),
        Column("mean_others", "double", "For loyalty, the mean share among other regular commenters"),
        Column("p_value", "double", "Uncorrected"),
        Column("p_holm", "double", "After Holm's correction over the communities"),
        REASON,
    ),
)

COMMUNITY_NEIGHBOURS = result_table(
    "community_neighbours",
    "Each community's nearest neighbours in language",
    key=("community", "neighbour"),
    columns=(
        COMMUNITY,
        Column("neighbour", "string", "Another community"),
        Column("rank", "int", "1 for the nearest"),
        Column(
            "similarity",
            "double",
            "Cosine Delta of their word use, -1..1; 0 is no more alike than the average pair",
        ),
    ),
)

TABLES = (COMMUNITY_PROFILES, HYPOTHESIS_TESTS, REGRESSIONS, TOPIC_MEANS, USER_TESTS, COMMUNITY_NEIGHBOURS)
