"""When the gate may look at a test set, and how strictly. Its error rates were measured under these limits."""

from judgecal.stats.sampling import BLOCK

FIRST_LOOK = 50
LOOK_STEP = BLOCK  # so that a look never cuts a block of a stratified queue
LAST_LOOK = 500
MIN_GROUPS = 10
ALPHA = 0.01
# The first judge's looks use up most of the 5% that the gate allows itself, and the other four share what is left.
ALPHAS = (ALPHA, 0.001, 0.0004, 0.0004, 0.0004)
MAX_JUDGES = len(ALPHAS)


def look_size(labelled_head: int, pool: int) -> int:
    """How many items from the head of the queue a look takes in, or 0 when there is no look yet."""
    if min(labelled_head, pool) < FIRST_LOOK:
        return 0
    if labelled_head >= pool:
        return pool
    return min(labelled_head - labelled_head % LOOK_STEP, LAST_LOOK)


def alpha_for(nth_judge: int) -> float:
    """The chance that each bound may miss, for the nth judge tried on one test set, counting from 1."""
    return ALPHAS[min(nth_judge, MAX_JUDGES) - 1]
