import pytest

from castlist.core.errors import CastlistError, UnreadableError
from castlist.scan import jobs
from castlist.scan.pools import LocalPool


def doubler():
    """A local function, which reaches the workers by value."""

    def double(items):
        import os
        import time

        if "crash" in items:
            os.abort()
        if "hang" in items:
            time.sleep(600)
        if "stop" in items:
            raise CastlistError("no model")
        return [item + item if item is not None else 1 / 0 for item in items]

    return double


def run(batches, seconds=120):
    results, pool = {}, LocalPool(2)

    def job(items):
        results.update(
            zip(items, (yield from jobs.batched(doubler(), items, seconds)), strict=True)
        )

    try:
        jobs.run(pool, map(job, batches))
    finally:
        pool.stop()
    failed = {item: str(r) for item, r in results.items() if isinstance(r, UnreadableError)}
    assert {item: item + item for item in results if item not in failed}.items() <= results.items()
    assert len(results) == sum(map(len, batches))
    return failed


def test_a_crash_or_a_bug_costs_only_its_own_item():
    failed = run([[1, 2], [3, "crash", 4], [5, None], *[[n] for n in range(6, 20)]])
    assert failed.keys() == {"crash", None}
    assert "crashed" in failed["crash"]
    assert "ZeroDivisionError" in failed[None]


def test_a_hang_costs_only_its_own_item():
    assert run([[1], ["hang"], [2], [3]], seconds=6) == {"hang": "took over 6 s to read"}


def test_an_error_that_is_no_files_fault_stops_the_run():
    with pytest.raises(CastlistError, match="no model"):
        run([[1], ["stop"]])
