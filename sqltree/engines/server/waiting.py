"""A driver that waits for its server sees no signal, so it waits in another thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

import adbc_driver_manager as adbc

_Result = TypeVar("_Result")

_POLL_SECONDS = 0.1
_CANCEL_ATTEMPTS = 50


def in_thread(work: Callable[[], _Result]) -> Future[_Result]:
    """Unlike an executor's, this thread does not keep the program from ending."""
    outcome: Future[_Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def awaited(outcome: Future[_Result], request_cancel: Callable[[], object] | None = None) -> _Result:
    try:
        while not outcome.done():  # A signal does not always end a wait that has no timeout.
            wait([outcome], timeout=_POLL_SECONDS)
    except BaseException:
        if request_cancel is not None:
            cancel(outcome, request_cancel)
        raise
    return outcome.result()


def cancel(outcome: Future[Any], request_cancel: Callable[[], object]) -> None:
    """Asks again and again, since a request that comes before the statement has started is lost."""
    for _ in range(_CANCEL_ATTEMPTS):
        if outcome.done():
            return
        with suppress(adbc.Error):
            request_cancel()
        wait([outcome], timeout=_POLL_SECONDS)
