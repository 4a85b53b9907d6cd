"""Runs in a child process: a save that ends in `kill -9`."""

import itertools
import os
import signal
import threading

from sqltree import store
from sqltree.engines.base import Engine
from tests import models

OLD = models.random_model(1, n_nodes=9)
NEW = models.random_model(2, n_nodes=15, multiway=True)


def save_and_die(path, point, delay=None):
    """Dies before the statement numbered `point` or, given a `delay`, that long after `point` is sent."""
    numbers = itertools.count()

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def announce(_engine, sql):
        if delay is None and next(numbers) == point:
            die()
        if sql == point:
            threading.Timer(delay, die).start()

    Engine.announce = announce
    store.save(path, "m", NEW, replace=True)
