import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sociolect.stages.trends.significance import drifts, q_values, rate_p, share_p


def p_of(test, *counts):
    return test(*(pd.Series([count]) for count in counts))[0]


@given(st.integers(0, 30), st.integers(1, 30), st.integers(0, 30), st.integers(1, 30))
def test_the_exact_tests_double_scipys_smaller_tail(now, rest_now, before, rest_before):
    counts = (now, now + rest_now, before, before + rest_before)
    table, sides = [[now, rest_now], [before, rest_before]], ("less", "greater")
    assert p_of(share_p, *counts) == pytest.approx(
        min(1, 2 * min(stats.fisher_exact(table, side)[1] for side in sides))
    )
    if now + before:
        chance = counts[1] / (counts[1] + counts[3])
        tails = [stats.binomtest(now, now + before, chance, side).pvalue for side in sides]
        assert p_of(rate_p, *counts) == pytest.approx(min(1, 2 * min(tails)))


@given(st.lists(st.floats(0, 1), min_size=1), st.integers(0, 20))
def test_q_values_count_the_tests_that_were_not_collected(p_values, others):
    expected = stats.false_discovery_control([*p_values, *[1.0] * others])[: len(p_values)]
    assert list(q_values(pd.Series(p_values), len(p_values) + others)) == pytest.approx(expected)


def test_drift_is_found_at_the_stated_rate_when_there_is_none():
    values = np.random.default_rng(0).normal(size=(4000, 3))
    values[0, 2] += 10
    estimates = pd.DataFrame(values, columns=["01", "02", "03"]).rename_axis("community").reset_index()
    estimates = estimates.melt("community", var_name="period").eval("low = value - 1.96\nhigh = value + 1.96")
    p_values = drifts(estimates.assign(term="F"), "03").p_value
    assert p_values[0] < 1e-6
    assert (p_values < 0.05).mean() == pytest.approx(0.05, abs=0.01)
