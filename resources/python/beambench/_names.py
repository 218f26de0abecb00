"""Between the command's names for options and Python's."""

import re
from collections.abc import Mapping
from inspect import Parameter

# A flag with the number that may follow it, but not within a command that a message quotes.
_FLAG = re.compile(
    r"`[^`]*`"
    r"|(?<![^\s(])--(?P<no>no-)?(?P<words>[a-z][a-z0-9]*(?:-[a-z0-9]+)*)"
    r"(?: (?P<number>-?\d+(?:\.\d+)?)(?![\w:]|[.,]\d))?"
)


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


def snake_case(key: str) -> str:
    return re.sub(r"[A-Z]", lambda match: "_" + match[0].lower(), key)


def with_keywords(message: str, keywords: Mapping[str, Parameter]) -> str:
    """A message with `ring_width=5` for `--ring-width 5`. `keywords` are those of the job."""

    def reworded(match: re.Match[str]) -> str:
        name = (match["words"] or "").replace("-", "_")
        if name not in keywords:
            return match[0]
        is_refused = message.startswith(" must be ", match.end())
        if keywords[name].annotation.startswith("bool") and not is_refused:
            rest = f" {match['number']}" if match["number"] else ""
            return f"`{name}={not match['no']}`{rest}"
        return f"`{name}={match['number']}`" if match["number"] else f"`{name}`"

    return _FLAG.sub(reworded, message)
