"""The figures' fonts: a small one where it has every letter, because that is much quicker."""

import atexit
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

_FULL_FONT = "DejaVu Sans"
_SMALL_FONT = "DejaVu Sans ASCII"
_SMALL_LETTERS = [*range(ord(" "), ord("~") + 1), ord("\N{MINUS SIGN}")]
# matplotlib's own font has Latin, Greek and Cyrillic letters, but not these scripts.
_CJK_FONTS = ("Noto Sans CJK SC", "Microsoft YaHei", "Arial Unicode MS", "WenQuanYi Micro Hei")


def families(is_ascii: bool) -> list[str]:
    """The fonts to try for each letter, in order."""
    from matplotlib.font_manager import get_font_names

    if is_ascii:
        return [_small_font()]
    return [_FULL_FONT, *sorted(set(_CJK_FONTS) & set(get_font_names()))]


@cache
def _small_font() -> str:
    """Register the ASCII part of matplotlib's font, and return its name.

    Each PDF embeds the letters that it uses. Cutting them from the full font, with its 6,000
    glyphs and their layout tables, takes a third of a figure's time.
    """
    from fontTools import subset
    from matplotlib import get_data_path
    from matplotlib.font_manager import FontEntry, fontManager

    options = subset.Options(glyph_names=True, notdef_outline=True, legacy_kern=True)
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
    # Windows cannot delete a font that is still open.
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    path = str(Path(folder.name, "DejaVuSans.ttf"))
    with subset.load_font(str(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf")), options) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=_SMALL_LETTERS)
        subsetter.subset(font)
        font.save(path)
    fontManager.ttflist.append(FontEntry(path, name=_SMALL_FONT, size="scalable"))
    return _SMALL_FONT
