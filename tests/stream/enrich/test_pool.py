"""The pool that reads addresses. Here an "address" is a Python expression, and `eval` reads it."""

from contextlib import closing

from rumourwatch.stream.enrich.pool import ReadingPool


def test_an_address_that_ends_its_process_does_not_lose_those_that_wait_behind_it():
    fatal, slow = "__import__('os')._exit(1)", "__import__('time').sleep(20)"
    with closing(ReadingPool(eval)) as pool:
        for address in fatal, slow, "1 / 0", "2", "3":
            pool.ask(address, "a")
        pool.ask("3", "b")
        assert pool.take(finish=True) == [
            (fatal, None, ["a"]),
            (slow, None, ["a"]),
            ("1 / 0", None, ["a"]),
            ("2", 2, ["a"]),
            ("3", 3, ["a", "b"]),
        ]
