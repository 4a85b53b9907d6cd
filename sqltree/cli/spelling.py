"""Messages name options as Python spells them. On the command line they are respelt as flags."""

import ast
import re
from collections.abc import Collection, Iterable

_INSTEAD = {
    "con": "--source-db",
    "sqltree.Table": "--table",
    "sqltree.Query": "--query",
    "score_into": "sqltree predict",
}
_TEXT = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = rf"{_TEXT}|True|False|-?\d+(?:\.\d+)?|\[(?:{_TEXT}|[^'\"\]])*\]|\{{(?:{_TEXT}|[^'\"}}])*\}}"
_OPTION = (
    rf"(?<![^\s(])(?:(?P<given>\w+)=(?P<value>{_VALUE})?|`(?P<marked>\w+)`|(?P<plain>[a-z]+(?:_[a-z]+)+|con)"
    r"|(?P<spec>sqltree\.(?:Table|Query))(?:\(\.\.\.\))?|^(?P<subject>\w+)(?= (?:must|cannot|lists) ))"
    r"(?=[.,;:?)]*(?:\s|$))"
)


def with_flags(message: str, options: Collection[str], typed: Iterable[str] = ()) -> str:
    """Respells the names of `options`: `prune='none'`, `header=False`, `max_depth`, a word in backticks, and
    the subject of "threads must be ...".

    Quoted text is the user's data, and stays as it is. So does each path or query that was `typed`.
    """

    def respelt(match: re.Match[str]) -> str:
        name = match["given"] or match["marked"] or match["plain"] or match["spec"] or match["subject"]
        if name in _INSTEAD:
            return _INSTEAD[name]
        return _flag(name, match["value"]) if name in options else match[0]

    texts = sorted({form for text in typed for form in (text, " ".join(text.split())) if form}, key=len)
    kept = "".join(rf"(?<!\S){re.escape(text)}(?![\w=])|" for text in reversed(texts))
    return re.sub(rf"{kept}(?<!\w)(?:{_TEXT})|{_OPTION}", respelt, message)


def _flag(name: str, literal: str | None) -> str:
    name = name.replace("_", "-")
    if literal in (None, "True", "False"):
        return f"--no-{name}" if literal == "False" else f"--{name}"
    try:
        value = ast.literal_eval(str(literal))
    except (ValueError, SyntaxError):  # A sketch such as [...].
        return f"--{name}"
    if isinstance(value, dict):
        return " ".join(f"--{name} {_word(f'{key}={_listed(each)}')}" for key, each in value.items())
    return f"--{name} {_word(_listed(value))}"


def _listed(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _word(text: str) -> str:
    """In quotes, unless both the shell and the sentence around it can do without them."""
    return text if re.fullmatch(r"-?\w([\w=,.-]*\w)?", text) else repr(text)
