"""Giving a word a second meaning in one community, by writing it in place of another word there."""

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.text.tagger import tag_lexicon
from sociolect.text.terms import is_content_word

PLANTED_USES = (15, 60)
MEANINGS_EACH = 3
_USES_ELSEWHERE, _COMMUNITY_SHARE = 100, 0.25  # that a word needs, to be given a meaning
_CANDIDATES = 4000  # words of each kind, drawn at random: it bounds what the driver holds
_WORD_CLASSES = ("NN", "VB", "JJ")


def choose_meanings(counts: DataFrame, seed: int) -> pd.DataFrame:
    """community, word, meaning and uses, from the columns of word_counts.

    Both words are nouns, verbs or adjectives, so that grammar does not give the change away. The planted uses
    are at least two thirds of the word's there, and no word takes part twice.
    """
    classes = {
        word: tag[:2] for word, tag in tag_lexicon().items() if word.islower() and is_content_word(word)
    }
    totals = counts.groupBy("word").agg(F.sum("occurrences").alias("overall"), F.count("*").alias("using"))
    some = totals.where(F.col("overall") >= PLANTED_USES[0]).orderBy(F.xxhash64(F.lit(seed), "word"))
    pairs: pd.DataFrame = counts.join(some.limit(2 * _CANDIDATES), "word").toPandas()
    pairs = pairs.assign(kind=pairs.word.map(classes)).sort_values(["community", "word"])
    least_using = _COMMUNITY_SHARE * pairs.community.nunique()
    pairs = pairs[pairs.kind.isin(_WORD_CLASSES) & (pairs.word.str.len() > 2)]
    words = pairs.drop_duplicates("word").set_index("word").sort_index()
    words = words[words.using >= least_using]

    random, taken, planted = np.random.default_rng(seed), set[str](), list[tuple]()
    for community, here in pairs.groupby("community"):
        own = here.set_index("word").occurrences.reindex(words.index, fill_value=0)
        donors, wanted = here[here.occurrences.between(*PLANTED_USES)], len(planted) + MEANINGS_EACH
        for donor in donors.sample(frac=1, random_state=random).itertuples():
            suits = (words.kind == donor.kind) & (words.overall - own >= _USES_ELSEWHERE)
            hosts = words.index[suits & (own <= donor.occurrences / 2) & ~words.index.isin(taken)]
            if donor.word not in taken and len(hosts):
                planted.append((community, host := random.choice(hosts), donor.word, donor.occurrences))
                taken |= {host, donor.word}
            if len(planted) == wanted:
                break
    return pd.DataFrame(planted, columns=["community", "word", "meaning", "uses"])


def plant(sample: DataFrame, meanings: pd.DataFrame) -> DataFrame:
    """The sample, with each `word` written in place of its `meaning`."""
    turns = meanings.groupby("community").cumcount()
    for turn in range(MEANINGS_EACH):
        swaps = meanings.loc[turns == turn, ["community", "word", "meaning"]].to_numpy().tolist()
        swapping = sample.sparkSession.createDataFrame(swaps, "community string, word string, meaning string")
        pattern = F.concat(F.lit(r"(?i)(?<![\p{L}\p{N}])"), "meaning", F.lit(r"(?![\p{L}\p{N}])"))
        text = F.coalesce(F.regexp_replace("text", pattern, F.col("word")), "text")
        sample = sample.join(F.broadcast(swapping), "community", "left").withColumn("text", text)
        sample = sample.drop("word", "meaning")
    return sample
