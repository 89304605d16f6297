from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

from judgecal.stats.shares import net_share, share


@given(st.integers(0, 200), st.integers(0, 200))
def test_a_share_has_the_exact_bounds(hits, misses):
    n = hits + misses
    if found := share(hits, n):
        assert (found.value, found.low, found.high) == approx((hits / n, *proportion_confint(hits, n, 0.02, "beta")))
    assert (found is None) == (n == 0)


def test_a_net_share_allows_for_losses_that_were_not_seen():
    net, plain = net_share(25, 0, 50), share(25, 50)
    assert net.value == 0.5
    assert plain.low - 0.05 < net.low < plain.low
    assert net.high == approx(plain.high, abs=0.01)


def test_gains_and_losses_cancel_but_add_doubt():
    still, noisy = net_share(0, 0, 50), net_share(10, 10, 50)
    assert noisy.low < still.low < still.value == noisy.value == 0
    assert noisy.low == approx(-noisy.high, abs=0.02)
    assert (net_share(0, 0, 0).low, net_share(0, 50, 50).low) == (-1, -1)
