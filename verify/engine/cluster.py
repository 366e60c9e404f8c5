"""Workers behind a Dask scheduler."""

import threading
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

import cloudpickle

from ...estimators.errors import InputError
from .store import code_digest

T = TypeVar("T")
_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60
_ONE_AT_A_TIME = threading.Lock()  # Hypothesis, and users' policies, have global generators.


def on_cluster(
    tasks: Sequence[Callable[[], T]], address: str
) -> Generator[tuple[int, T], None, None]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask; install banditcheck[dask]") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
            # As bytes, so that Dask does not take a task's parts for a graph of its own.
            sent = client.map(
                _run, list(map(cloudpickle.dumps, tasks)), digest=code_digest(), pure=False
            )
            numbers = {future.key: number for number, future in enumerate(sent)}
            finished = dask.as_completed(sent, loop=client.loop)
            del sent
            for future in finished:
                yield numbers[future.key], cloudpickle.loads(future.result())
        except (TimeoutError, dask.KilledWorker, dask.client.FutureCancelledError) as error:
            raise InputError(f"the cluster at {address} failed: {error}") from None


def _run(task: bytes, digest: str) -> bytes:
    if digest != code_digest():
        raise InputError("a Dask worker has other versions of banditcheck or of its dependencies")
    with _ONE_AT_A_TIME:
        return bytes(cloudpickle.dumps(cloudpickle.loads(task)()))
