"""The software that an outcome depends on, as versions and digests."""

import hashlib
import json
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "iterative-stratification")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@cache
def versions() -> dict[str, str]:
    """The software that every outcome depends on. "source" changes with any edit to ours."""
    return {
        "python": "{}.{}".format(*sys.version_info),
        **{name: metadata.version(name) for name in ("adaboost-bench", *_LIBRARIES)},
        "source": _source_digest(Path(__file__).parents[1].rglob("*.py")),
    }


@cache
def outside_version(library: str) -> str:
    """The version of a model's library, or a digest of its source if it has none."""
    try:
        installed = metadata.distribution(library)
        if installed.read_text("direct_url.json") is None:  # Not from a folder that gets edited.
            return installed.version
    except metadata.PackageNotFoundError:
        pass
    module = import_module(library)
    files = [
        path for folder in getattr(module, "__path__", ()) for path in Path(folder).rglob("*.py")
    ]
    return _source_digest(files or [Path(str(module.__file__))])


def _source_digest(files: Iterable[Path]) -> str:
    # Line ends are evened out so that a checkout on Windows equals one elsewhere.
    contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in files)
    return digest(sorted(hashlib.sha256(content).hexdigest() for content in contents))[:16]
