"""Keeps passwords, and the literals of a user's query, out of messages, traces and stored models."""

import re

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'?|"(?:[^"]|"")*"?|`[^`]*`|(?<![\w.])\.?\d[\w.]*""", re.DOTALL
)
"""A comment, a quoted text or a number. Double quotes hold text in Spark, and may hold a URL in DuckDB."""


def without_password(address: object) -> str:
    """A URL without its user, password and parameters. Anything else is as it was."""
    scheme, is_url, rest = str(address).partition("://")
    if not is_url:
        return str(address)
    place = re.sub(r"(?s)[?;].*=.*", "", rest)
    is_unclear = "@" in rest[len(place) :]  # The password may hold a ?, or a parameter an @.
    return f"{scheme}://{'...' if is_unclear else place.rpartition('@')[2]}"


def without_literals(sql: str) -> str:
    """The query on one line, with ? for each literal and no comments.

    Engines differ on where a text ends that has backslashes or dollar quotes, and on nested comments. Such a
    query is cut off before its first literal.
    """
    if re.search(r"(?s)\\|\$\w*\$|/\*.*/\*", sql):
        sql = re.split(r"""['"$]|/\*""", sql)[0] + " ..."
    return " ".join(_TOKEN.sub(lambda token: " " if token[0][0] in "-/" else "?", sql).split())


def literals_in(sql: str) -> list[str]:
    """The query's texts, the longest first. One of a few letters is no secret, and occurs in many words."""
    sql = re.sub(r"(?i)error\W?\('[^']*'", "", sql)  # That one was written to be shown.
    texts = re.findall(r"(?s)'([^']*)'|\$\w*\$(.*?)\$\w*\$|\"([^\"]*://[^\"]*)\"", sql)
    return sorted({text for each in texts for text in each if len(text) > 3}, key=len, reverse=True)
