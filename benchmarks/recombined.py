"""Any number of communities: real comments cut in two and joined anew, with invented users and threads."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.corpus.tables import SAMPLE
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.store import Warehouse

_START, _SECONDS = 1_556_668_800, 31 * 86_400  # May 2019
_THREAD = 25  # comments
_RARE_WORDS = 0.15  # for each comment, beyond the pool's own: the vocabulary must grow with the corpus


def write_pool(warehouses, path):
    """The halves of the sampled comments of these warehouses, by community."""
    texts = pa.concat_tables(
        pa.table(Reader(Warehouse(folder)).rows(SAMPLE, ["community", "id", "text"])) for folder in warehouses
    ).sort_by([("community", "ascending"), ("id", "ascending")])
    heads, tails = [], []
    for text in texts["text"].to_pylist():
        cut = text.find(" ", len(text) // 2) + 1
        heads.append(text[:cut])
        tails.append(text[cut:])
    homes = texts["community"].combine_chunks().dictionary_encode().indices
    pool = pa.table({"home": homes, "head": heads, "tail": tails})
    with pa.ipc.new_file(str(path), pool.schema) as writer:
        writer.write_table(pool)


def community(pool_path, number, size):
    """Its comments, with the fields of a dump. A third of its text has the topic of one real community."""
    pool = pa.ipc.open_file(pa.memory_map(str(pool_path))).read_all()
    random, homes = np.random.default_rng(number), pool["home"].to_numpy()
    at_home = np.flatnonzero(homes == number % (homes[-1] + 1))

    def halves(name):
        anywhere = random.integers(len(pool), size=size)
        return pool[name].take(np.where(random.random(size) < 1 / 3, random.choice(at_home, size), anywhere))

    def named(prefix, numbers):
        return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")

    # Log-uniform ranks follow Zipf's law. Half of the rare words are the community's own.
    ranks = np.exp(random.uniform(np.log(10), np.log(1e12), size)).astype(np.int64)
    rare = pc.if_else(random.random(size) < 0.5, named(" q", ranks), named(f" q{number}x", ranks))
    rare = pc.if_else(random.random(size) < _RARE_WORDS, rare, "")

    # One user for four comments, a few of whom write most. A third are also found elsewhere.
    users = (size // 3 * random.random(size) ** (2 + number % 5 / 2)).astype(np.int64)
    users = np.where(users % 3 == 0, random.permutation(10 * size)[users], users + (number + 10) * 10**7)

    places = np.arange(size)
    in_thread, ids = places % _THREAD, number * 10**7 + places
    links = named("t3_p", ids - in_thread)
    answered = named("t1_c", ids - 1 - (in_thread * random.random(size)).astype(np.int64))
    return pa.table(
        {
            "id": named("c", ids),
            "subreddit": pa.repeat(f"community{number}", size),
            "author": named("user", users),
            "created_utc": _START + places * _SECONDS // size,
            "parent_id": pc.if_else((in_thread == 0) | (random.random(size) < 0.35), links, answered),
            "link_id": links,
            "body": pc.binary_join_element_wise(halves("head"), halves("tail"), rare, ""),
        }
    )
