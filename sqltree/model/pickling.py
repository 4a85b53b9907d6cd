"""Pickles that outlive the addition of a field. A slotted dataclass's own go by position."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type[Any])


def pickled_by_name(in_first_release: str) -> Callable[[Class], Class]:
    """A field that a pickle lacks takes its default. The first release wrote the named fields as a list."""

    def decorate(cls: Class) -> Class:
        names, listed = [field.name for field in fields(cls)], in_first_release.split()

        def get_state(self: Any) -> dict[str, Any]:
            return {name: getattr(self, name) for name in names}

        def set_state(self: Any, state: dict[str, Any] | list[Any]) -> None:
            cls.__init__(
                self, **(state if isinstance(state, dict) else dict(zip(listed, state, strict=True)))
            )

        cls.__getstate__ = get_state  # type: ignore[assignment]
        cls.__setstate__ = set_state
        return cls

    return decorate
