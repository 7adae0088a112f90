"""Draws what a tmux pane shows as a PNG.

    tmux capture-pane -epN | python3 scripts/screenshot.py picture.png

It needs `pip install pillow rich`, and the font DejaVu Sans Mono.
"""

import argparse
import sys
from functools import cache

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

Rgb = tuple[int, int, int]

FONT_SIZE = 20
# At this size the font's box-drawing characters meet without gaps.
WIDTH, HEIGHT = 12, 24
MARGIN = 12
# A terminal's own foreground and background, for the themes that leave them be.
DARK: tuple[Rgb, Rgb] = ((212, 216, 226), (22, 24, 31))
LIGHT: tuple[Rgb, Rgb] = ((38, 43, 54), (252, 252, 250))


@cache
def font(bold: bool, italic: bool) -> ImageFont.FreeTypeFont:
    face = ("Bold" if bold else "") + ("Oblique" if italic else "")
    name = f"DejaVuSansMono-{face}.ttf" if face else "DejaVuSansMono.ttf"
    return ImageFont.truetype(name, FONT_SIZE)


def rgb(colour: Color | None, default: Rgb) -> Rgb:
    return default if colour is None or colour.is_default else colour.get_truecolor()


def colours(style: Style, defaults: tuple[Rgb, Rgb]) -> tuple[Rgb, Rgb]:
    ink, paper = rgb(style.color, defaults[0]), rgb(style.bgcolor, defaults[1])
    if style.reverse:
        ink, paper = paper, ink
    if style.dim:
        red, green, blue = ((3 * a + 2 * b) // 5 for a, b in zip(ink, paper))
        ink = (red, green, blue)
    return ink, paper


def render(lines: list[Text], defaults: tuple[Rgb, Rgb]) -> Image.Image:
    columns = max(line.cell_len for line in lines)
    size = (columns * WIDTH + 2 * MARGIN, len(lines) * HEIGHT + 2 * MARGIN)
    picture = Image.new("RGB", size, defaults[1])
    draw, console = ImageDraw.Draw(picture), Console()
    for row, line in enumerate(lines):
        x, y = MARGIN, MARGIN + row * HEIGHT
        for text, given, _ in line.render(console):
            style = given or Style()
            ink, paper = colours(style, defaults)
            draw.rectangle(
                (x, y, x + cell_len(text) * WIDTH - 1, y + HEIGHT - 1), paper
            )
            for character in text:
                draw.text(
                    (x, y), character, ink, font(bool(style.bold), bool(style.italic))
                )
                x += cell_len(character) * WIDTH
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture")
    parser.add_argument("--light", action="store_true", help="on a light terminal")
    arguments = parser.parse_args()
    lines = Text.from_ansi(sys.stdin.read().removesuffix("\n")).split(allow_blank=True)
    render(list(lines), LIGHT if arguments.light else DARK).save(
        arguments.picture, optimize=True
    )


if __name__ == "__main__":
    main()
