"""Themes as an SVG picture: a disc for each on a ring, with chords between those that are linked."""

import math
import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from discovery.themes import NAMING_MEMBERS, Theme

MOST_THEMES = 30
LISTED_MEMBERS = 4
# In pixels.
ROW = 46
NAME_SIZE, LIST_SIZE = 15, 12
LARGEST_DISC = 19
WIDEST_CHORD = 9
# A chord this faint, against the strongest, would only clutter.
FAINTEST_CHORD = 0.08


def draw_themes(themes: Sequence[Theme]) -> bytes:
    """The largest themes. A disc's area shows the number of members, and a chord's width the links."""
    themes = themes[:MOST_THEMES]
    radius = max(math.ceil(len(themes) / 2), 4) * ROW / 2
    widest = max(max(_ems(each.name) * NAME_SIZE, _ems(_more(each)) * LIST_SIZE) for each in themes)
    left, top = round(radius + ROW + widest), radius + ROW / 2
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"{-left} {-top} {2 * left} {2 * top}")
    svg.set("font-family", "sans-serif")
    _add(svg, "rect", x=-left, y=-top, width=2 * left, height=2 * top, fill="white")

    order = _ring_order(themes)
    points = dict(zip(order, _ring(len(order), radius), strict=True))
    colours = {number: f"hsl({360 * place // len(order)},55%,42%)" for place, number in enumerate(order)}
    chords = {(one, other): themes[one].links[other] for one in order for other in range(one)}
    strongest = max(chords.values(), default=0)
    for (one, other), weight in chords.items():
        if weight > FAINTEST_CHORD * strongest:
            curve = "M{:.0f} {:.0f}Q0 0 {:.0f} {:.0f}".format(*points[one], *points[other])
            width = WIDEST_CHORD * weight / strongest
            _add(svg, "path", d=curve, fill="none", stroke=colours[one], stroke_width=width, opacity=0.35)

    for number, (x, y) in points.items():
        theme = themes[number]
        size = LARGEST_DISC * math.sqrt(len(theme.members) / len(themes[0].members))
        _add(svg, "circle", cx=x, cy=y, r=size, fill=colours[number])
        label = {"x": x + math.copysign(LARGEST_DISC + 8, x), "text_anchor": "start" if x > 0 else "end"}
        _add(
            svg,
            "text",
            theme.name,
            y=y - 2,
            font_size=NAME_SIZE,
            fill=colours[number],
            font_weight="bold",
            **label,
        )
        _add(svg, "text", _more(theme), y=y + 15, font_size=LIST_SIZE, fill="#555", **label)
    picture: bytes = tostring(svg, encoding="utf-8")
    return picture


def _more(theme: Theme) -> str:
    return ", ".join(theme.members[NAMING_MEMBERS : NAMING_MEMBERS + LISTED_MEMBERS])


def _ems(text: str) -> float:
    """At most how wide the text is."""
    return sum(0.6 if character.isascii() else 1 for character in text)


def _ring_order(themes: Sequence[Theme]) -> list[int]:
    """Each theme is followed by the remaining one that it has most links to."""
    order, remaining = [0], list(range(1, len(themes)))
    while remaining:
        order.append(max(remaining, key=themes[order[-1]].links.__getitem__))
        remaining.remove(order[-1])
    return order


def _ring(count: int, radius: float) -> list[tuple[float, float]]:
    """Points down the right side and up the left, evenly spaced in height so that labels never overlap."""
    rows = math.ceil(count / 2)
    heights = [radius * ((2 * row + 1) / rows - 1) for row in range(rows)]
    right = [(math.sqrt(radius**2 - y**2), y) for y in heights]
    return [*right, *((-x, y) for x, y in reversed(right))][:count]


def _add(svg: Element, tag: str, text: str = "", /, **attributes: object) -> None:
    element = SubElement(svg, tag)
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), f"{value:.2f}" if isinstance(value, float) else str(value))
    # XML cannot hold these, even escaped.
    element.text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)
