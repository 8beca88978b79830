"""Work on several cores, in order and in bounded memory."""

import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_BLAS_LIMIT = threading.RLock()


def cores() -> int:
    """This process's share of the machine's cores. `torchrun` may have started others beside it."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, usable // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))


def map_ahead(work: Callable[[Item], Result], items: Iterable[Item], *, ahead: int = 256) -> Iterator[Result]:
    """Like `map`, on threads that stay up to `ahead` items in front of the reader."""
    pending: deque[Future[Result]] = deque()
    # One more than the cores, so that a thread that waits for the disk leaves none idle.
    pool = ThreadPoolExecutor(cores() + 1)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """For small matrix products beside other work. BLAS's own threads would keep spinning long after each."""
    with _BLAS_LIMIT, _thread_pools().limit(limits=1, user_api="blas"):
        yield


@functools.cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
