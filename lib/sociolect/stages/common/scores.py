"""The word scores, as Spark columns.

Throughout, `users` is f(s,t), the users of item t in community s; `in_community` is N(s), their sum over
the community's items; `overall` is f(t), their sum over communities; and `total` is N, the sum of all.
"""

from pyspark.sql import Column
from pyspark.sql import functions as F

FREQUENCIES = ("users", "in_community", "overall", "total")


def pmi(users: Column, in_community: Column, overall: Column, total: Column) -> Column:
    """ln P(t|s) / P(t)."""
    return F.log((users / in_community) / (overall / total))


def npmi(users: Column, in_community: Column, overall: Column, total: Column) -> Column:
    """Normalised PMI of an item and a community (Bouma 2009); words and senses share it."""
    return pmi(users, in_community, overall, total) / -F.log(users / total)


def tfidf(users: Column, communities_using: Column, communities: Column) -> Column:
    return (1 + F.log10(users)) * F.log10(communities / communities_using)


def jsd(users: Column, in_community: Column, overall: Column, total: Column) -> Column:
    """The item's term in the Jensen-Shannon divergence from all other communities, negative if rarer here."""
    p, q = users / in_community, (overall - users) / (total - in_community)
    divergence = (_x_log2_x(p) + _x_log2_x(q)) / 2 - _x_log2_x((p + q) / 2)
    return F.when(p < q, -divergence).otherwise(divergence)


def log_odds_z(users: Column, in_community: Column, overall: Column, total: Column) -> Column:
    """Log-odds ratio against the rest over its standard error (Monroe, Colaresi & Quinn 2008).

    The Dirichlet prior is the counts of all communities. Under a much weaker one, an item that nobody else
    uses has so large an error that it ranks below a less specific one.
    """
    here, elsewhere = users + overall, overall - users + overall
    odds_here = F.try_divide(here, in_community + total - here)
    odds_elsewhere = F.try_divide(elsewhere, total - in_community + total - elsewhere)
    return F.log(odds_here / odds_elsewhere) / F.sqrt(1 / here + 1 / elsewhere)


def _x_log2_x(x: Column) -> Column:
    return F.when(x > 0, x * F.log2(x)).otherwise(0.0)
