"""Work that a process shares with forked children is all done, and comes in order."""

import os
import select

import psutil
import pytest

from wat_lsp.system.cores import CAN_FORK
from wat_lsp.system.sharing import map_in_order

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="needs fork")


@pytest.mark.parametrize("count", [2, 2048, 5001])
@pytest.mark.parametrize("cores", [2, 3])
def test_each_job_is_done_once(tmp_path, count, cores):
    with open(tmp_path / "log", "ab", buffering=0) as log:

        def square(number):
            log.write(b"%d " % number)
            return number * number

        results = list(map_in_order(square, list(range(count)), cores))
    assert results == [number * number for number in range(count)]
    assert sorted(map(int, (tmp_path / "log").read_text().split())) == list(range(count))


@pytest.fixture
def after_a_child():
    """Gives a function that says whether it runs in a child, and here waits until one has run."""
    parent, (reading, writing) = os.getpid(), os.pipe()

    def is_child():
        if os.getpid() != parent:
            return bool(os.write(writing, b"."))
        assert select.select([reading], [], [], 60)[0]
        return False

    yield is_child
    os.close(reading), os.close(writing)


def test_a_result_may_be_larger_than_the_pipe(after_a_child):
    results = list(map_in_order(lambda n: (after_a_child(), bytes([n]) * 2**20), [1, 2, 3], 2))
    assert any(in_child for in_child, _ in results)
    assert [data for _, data in results] == [bytes([n]) * 2**20 for n in (1, 2, 3)]


def test_the_job_of_a_child_that_dies_is_done_here(after_a_child):
    def work(number):
        return os._exit(1) if after_a_child() else number

    assert list(map_in_order(work, list(range(20)), 3)) == list(range(20))


def test_the_first_error_is_raised_after_the_results_before_it():
    def work(number):
        if number >= 5:
            raise ValueError(number)
        return number

    results = []
    with pytest.raises(ValueError, match=r"^5$"):
        results.extend(map_in_order(work, list(range(20)), 3))
    assert results == [0, 1, 2, 3, 4]


def test_stopping_early_leaves_no_child():
    children = psutil.Process().children()
    results = map_in_order(lambda _: bytes(2**20), list(range(100)), 3)
    next(results)
    results.close()
    assert set(psutil.Process().children()) <= set(children)
