"""ARFF's tokens and header, and the ways in which MEKA and Mulan name the labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from adaboost_bench.datasets.feature import Feature
from adaboost_bench.datasets.readers.formats import plain_stem
from adaboost_bench.datasets.table import find_columns, quoted, require_distinct
from adaboost_bench.errors import InputError

# As in Weka, a comma is white space. The last choice catches a quote that is never closed.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}]|[^\s,{}%'"][^\s,{}%]*|['"]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p",
    "Z": "%z", "XXX": "%z",
}  # fmt: skip


@dataclass
class Header:
    """A `string` attribute is a nominal feature with no values yet."""

    relation: str = ""
    features: list[Feature] = field(default_factory=list)
    date_formats: dict[int, str] = field(default_factory=dict)


def tokenize(text: str, line: int) -> list[str]:
    """Split a line, less its comment. Quotes stay on, since '?' is a value and ? is not."""
    if "'" not in text and '"' not in text:
        bare = text.partition("%")[0].replace(",", " ")
        return bare.replace("{", " { ").replace("}", " } ").split()
    tokens = _TOKEN.findall(text)
    if tokens[-1].startswith("%"):
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise InputError(f"line {line} has a quote that is not closed.")
    return tokens


def unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def read_header(lines: Iterator[tuple[int, str]]) -> Header:
    """Read numbered lines up to and including @data."""
    header = Header()
    for line, text in lines:
        if not (tokens := tokenize(text, line)):
            continue
        keyword = tokens[0].lower()
        if keyword == "@data" and header.features:
            require_distinct([feature.name for feature in header.features])
            return header
        if keyword == "@relation":
            header.relation = " ".join(map(unquote, tokens[1:]))
        elif keyword == "@attribute" and len(tokens) > 2:
            _add_attribute(header, unquote(tokens[1]), tokens[2:], line)
        else:
            raise InputError(f"line {line} should be `@attribute NAME TYPE` or, last, `@data`.")
    raise InputError("it has no @data line.")


def _add_attribute(header: Header, name: str, declaration: list[str], line: int) -> None:
    kind, *details = declaration
    kind = kind.lower().partition("[")[0]  # a range may follow a number's type
    if kind in ("numeric", "real", "integer"):
        feature = Feature(name)
    elif kind == "string":
        feature = Feature(name, "nominal")
    elif kind == "date":
        layout = " ".join(map(unquote, details))
        header.date_formats[len(header.features)] = _strptime_format(layout) or "ISO8601"
        feature = Feature(name, "date")
    elif kind == "{" and details[-1:] == ["}"]:
        feature = Feature(
            name, "nominal", tuple(dict.fromkeys(map(unquote, details[:-1]))), declared=True
        )
    else:
        raise InputError(
            f"line {line}: the type of {quoted(name)} must be numeric, string, date or "
            "{a, list}. Quote a name that has spaces."
        )
    header.features.append(feature)


def _strptime_format(java_format: str) -> str:
    return re.sub(
        r"'([^']*)'|([A-Za-z])\2*",
        lambda part: part[1] or _JAVA_DATE_FIELDS.get(part[0], part[0]),
        java_format,
    )


def default_targets(header: Header, source: Path) -> tuple[str, ...]:
    """The labels in Mulan's XML file, or else those of MEKA's -C, or else the last attribute."""
    names = [feature.name for feature in header.features]
    stem = plain_stem(source)
    for xml_stem in (stem, re.sub(r"[-_.](train|test)$", "", stem)):
        xml = source.with_name(f"{xml_stem}.xml")
        if xml.is_file() and (labels := _mulan_labels(xml)):
            found = find_columns(labels, names, f"a label in {xml.name}")
            return tuple(names[index] for index in sorted(set(found)))
    if option := re.search(r":.*?-C\s+(-?[1-9]\d{0,8})", header.relation):
        count = int(option[1])
        return tuple(names[:count] if count > 0 else names[count:])
    return (names[-1],)


def _mulan_labels(path: Path) -> list[str]:
    try:
        labels = ElementTree.parse(path).iterfind(".//{*}label[@name]")
    except ElementTree.ParseError as error:
        raise InputError(f"its list of labels, {path.name}, is damaged: {error}.") from error
    return [label.attrib["name"] for label in labels]
