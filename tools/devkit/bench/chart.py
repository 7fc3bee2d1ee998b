"""Draws the ratios as an SVG bar chart."""

from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from devkit.bench.requirements import MIN_RATIO, mean_ratio
from devkit.bench.rounds import Timing

# In pixels.
_WIDTH = 680
_MARGIN = 16
_BARS_LEFT = 250
_BARS_TOP = 66
_LONGEST_BAR = 370
_BAR_HEIGHT = 14
_ROW_HEIGHT = 18
_MODEL_GAP = 10
_BASELINE = 11

_INK = "#1f2328"
_PAPER = "#ffffff"
_PRECISION_COLOURS = {"fp32": "#56a0d8", "int8": "#e69f00"}


def draw(timings: Sequence[Timing]) -> str:
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg")
    title = "The faster peer's latency over Precast's"
    _add(svg, "title", title)
    # A background of its own keeps it legible on a page of any colour.
    _add(svg, "rect", width="100%", height="100%", rx=6, fill=_PAPER)
    _add(svg, "text", title, x=_MARGIN, y=26, font_size=15, font_weight="bold")
    summary = f"Past the line, Precast is faster. Geometric mean: {mean_ratio(timings):.2f}."
    _add(svg, "text", summary, x=_MARGIN, y=45)

    scale = _LONGEST_BAR / max(MIN_RATIO, *(timing.ratio for timing in timings))
    top = _BARS_TOP
    for model in dict.fromkeys(timing.cell.model for timing in timings):
        _add(svg, "text", model, x=_MARGIN, y=top + _BASELINE, font_weight="bold")
        for timing in timings:
            if timing.cell.model == model:
                _add_bar(svg, timing, top, scale)
                top += _ROW_HEIGHT
        top += _MODEL_GAP

    parity = _BARS_LEFT + MIN_RATIO * scale
    _add(svg, "line", x1=parity, x2=parity, y1=_BARS_TOP - 6, y2=top - 6, stroke=_INK)
    _add(svg, "text", f"{MIN_RATIO:.1f}", x=parity, y=top + 8, text_anchor="middle")
    height = top + 8 + _MARGIN
    _set(svg, width=_WIDTH, height=height, viewBox=f"0 0 {_WIDTH} {height}", role="img")
    _set(svg, font_family="sans-serif", font_size=12, fill=_INK)
    ElementTree.indent(svg, space="")
    return ElementTree.tostring(svg, encoding="unicode") + "\n"


def _add_bar(svg: Element, timing: Timing, top: int, scale: float) -> None:
    cell, baseline = timing.cell, top + _BASELINE
    label = f"{cell.precision}, {cell.threads} thread{'s' if cell.threads > 1 else ''}"
    _add(svg, "text", label, x=_BARS_LEFT - 8, y=baseline, text_anchor="end")
    colour = _PRECISION_COLOURS[cell.precision]
    length = timing.ratio * scale
    _add(svg, "rect", x=_BARS_LEFT, y=top, width=length, height=_BAR_HEIGHT, fill=colour)
    # A short bar's figure goes past the line, which would otherwise cross it.
    end = _BARS_LEFT + max(length, MIN_RATIO * scale)
    _add(svg, "text", f"{timing.ratio:.2f}", x=end + 6, y=baseline)


def _add(parent: Element, tag: str, text: str | None = None, **attributes: str | float) -> None:
    element = ElementTree.SubElement(parent, tag)
    element.text = text
    _set(element, **attributes)


def _set(element: Element, **attributes: str | float) -> None:
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), value if isinstance(value, str) else str(round(value)))
