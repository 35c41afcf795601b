"""Finds fonts for the scripts that the labels use."""

import warnings

from matplotlib import font_manager

BUNDLED = "DejaVu Sans"


def fonts_for(text: str) -> list[str]:
    """Font families that together draw the text. Warns, naming a font to install, where none does."""
    families, missing = [BUNDLED], _lacking({ord(c) for c in text if c.isprintable()}, font_manager.findfont(BUNDLED))
    # Matplotlib's own list of fonts is cached, and misses one that was installed since.
    for path in sorted(font_manager.findSystemFonts(), key=lambda p: ("Regular" not in p, p)) if missing else []:
        try:
            rest = _lacking(missing, path)
            if rest != missing:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
        except (RuntimeError, OSError, NotImplementedError):  # a bitmap font or a damaged one
            continue
        if not (missing := rest):
            break
    if missing:
        sample = " ".join(map(chr, sorted(missing)[:5]))
        warnings.warn(
            f"No installed font has {sample}, so they are drawn as boxes. Install the Noto font for this script "
            "(for Chinese, Japanese and Korean: Noto Sans CJK).",
            stacklevel=2,
        )
    return families


def _lacking(characters: set[int], path: str) -> set[int]:
    font = font_manager.get_font(path)
    return {character for character in characters if not font.get_char_index(character)}
