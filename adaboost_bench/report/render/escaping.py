"""Keep users' text as text in each kind of output. HTML is escaped by the page's template."""

import re

# Control codes, line separators and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# An underscore inside a word is no emphasis, so names such as adaboost_m1 stay searchable.
_MARKDOWN = re.compile(
    r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+](?=[ -]|$)"
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {symbol: "\\" + symbol for symbol in "&%$#_{}"}
    # At the start of a row these would be read as arguments of the line break before them.
    | {symbol: "{" + symbol + "}" for symbol in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "≠": r"$\neq$",
        "•": r"$\bullet$",
        "◦": r"$\circ$",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
    }
)


def visible(text: object) -> str:
    """Spell out what a terminal would obey or a reader could not see, such as \\x1b."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def markdown(text: object) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", visible(text).strip())
    return _LIST_NUMBER.sub(r"\1\\\2", escaped).translate(_ENTITIES)


def latex(text: object) -> str:
    return visible(text).translate(_LATEX)


def slug(name: str) -> str:
    """A name as it is safe in a file's name or a LaTeX label."""
    return re.sub(r"[^a-z0-9_]+", "-", name.lower())[:40].strip("-")
