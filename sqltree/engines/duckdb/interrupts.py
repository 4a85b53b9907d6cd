"""Ctrl-C for a statement that DuckDB runs without looking up.

DuckDB checks for signals only between tasks, and one task can last as long as its statement. Python's own
handler cannot run meanwhile, but it does write to the wake-up socket, where another thread can see it.
"""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_interrupt(react: Callable[[], None]) -> Iterator[None]:
    """Calls `react`, from another thread, at each signal that is going to raise KeyboardInterrupt."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    reader, writer = socket.socketpair()

    def watch() -> None:
        with reader:
            while number := reader.recv(1):
                if signal.getsignal(number[0]) is signal.default_int_handler:
                    react()

    with writer:
        writer.setblocking(False)
        threading.Thread(target=watch, daemon=True).start()
        earlier = signal.set_wakeup_fd(writer.fileno())
        try:
            if earlier != -1:  # An event loop relies on it, and DuckDB's own checks must do.
                signal.set_wakeup_fd(earlier)
            yield
        finally:
            signal.set_wakeup_fd(earlier)
