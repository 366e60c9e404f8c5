"""Runs independent tasks, here or on local worker processes."""

import signal
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass
from typing import TypeVar

import loky

from ..estimators.ranges import require_in_range

T = TypeVar("T")
Key = TypeVar("Key")
Progress = Callable[[int, int], None]

# Workers already fill the cores.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Engine:
    jobs: int | None = None  # None is every core.
    progress: Progress | None = None  # Told the numbers of finished and of all tasks.

    def __post_init__(self) -> None:
        if self.jobs is not None:
            require_in_range(jobs=self.jobs)

    @property
    def workers(self) -> int:
        return self.jobs or int(loky.cpu_count())

    def map(self, tasks: Sequence[Callable[[], T]]) -> list[T]:
        results = dict(self.as_finished(tasks))
        return [results[number] for number in range(len(tasks))]

    def map_groups(self, groups: Mapping[Key, Sequence[Callable[[], T]]]) -> dict[Key, list[T]]:
        results = iter(self.map([task for group in groups.values() for task in group]))
        return {key: [next(results) for _ in group] for key, group in groups.items()}

    def as_finished(self, tasks: Sequence[Callable[[], T]]) -> Generator[tuple[int, T], None, None]:
        """Each task's number and result. Abandoning the iterator stops the work."""
        workers = min(self.workers, len(tasks))
        results = _on_workers(tasks, workers) if workers > 1 else enumerate(t() for t in tasks)
        for done, result in enumerate(results, 1):
            if self.progress:
                self.progress(done, len(tasks))
            yield result


def _on_workers(tasks: Sequence[Callable[[], T]], workers: int) -> Iterator[tuple[int, T]]:
    # Ctrl-C reaches every process; only this one should answer it.
    pool = loky.get_reusable_executor(
        workers,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env=ONE_THREAD,
    )
    pending = {pool.submit(task): number for number, task in enumerate(tasks)}
    try:
        for future in as_completed(list(pending)):
            yield pending.pop(future), future.result()
    finally:
        if pending:
            pool.shutdown(kill_workers=True)
