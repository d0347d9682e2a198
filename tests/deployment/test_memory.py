import sys

import pytest

from benchmarks.soak import soak


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_stays_flat(demo):
    """A short run of the soak benchmark, which goes on to ten thousand turns.

    It is too short to fill the bounded caches with new names, so here the names repeat.
    """
    warm, last = soak(demo.archive, turns=600, samples=2, distinct=10)

    assert last.resident_megabytes - warm.resident_megabytes < 10
    assert last.python_blocks - warm.python_blocks < 3 * (last.turns - warm.turns)
