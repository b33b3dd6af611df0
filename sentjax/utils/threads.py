"""Thread-based parallelism for NumPy, SciPy and polars calls, which release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

MAX_THREADS = 4  # further threads would block on the producer, each with a batch in memory


def get_cpu_count() -> int:
    """Returns the number of CPUs available to this process."""
    return os.process_cpu_count() or 1


def map_in_threads[T, R](
    function: Callable[[T], R], items: Iterable[T], max_threads: int = MAX_THREADS
) -> Iterator[R]:
    """Like `map(function, items)`, but runs in a thread pool with bounded prefetching.

    Args:
      function: called with each item. Its results are yielded in input order.
      items: consumed lazily, at most one item per thread ahead of the result being yielded.
      max_threads: the maximum pool size, which is further limited to the CPU count.
    """
    thread_count, pending = min(get_cpu_count(), max_threads), deque[Future[R]]()
    with ThreadPoolExecutor(thread_count) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
