"""Self-contained HTML pages. Everything that goes in as text stays text."""

import base64
import io
from html import escape

import pandas as pd
from PIL import Image

from fairrep.core.files import PathLike

VERDICT_COLOURS = {
    **dict.fromkeys(["replicated", "holds on a stand-in", "no leak found"], "#0b5d9b"),
    **dict.fromkeys(["not replicated", "fails on a stand-in", "leaks"], "#b04500"),
}
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;
       max-width: 84rem; margin: 2rem auto; padding: 0 1rem }
p, li { max-width: 48rem }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ccc }
img { max-width: 100%; margin-top: 1rem }
.table { overflow-x: auto }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top;
         padding: .25rem .45rem; border-bottom: 1px solid #e2e2e2 }
th { border-bottom: 2px solid #555 }
pre { white-space: pre-wrap; font-size: .8rem }
.table + .table { margin-top: 1.5rem }
summary { cursor: pointer; margin: .6rem 0; font-weight: 600 }
"""


def page(title: str, *blocks: str) -> str:
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{STYLE}</style>\n"
        + "\n".join([element("h1", title), *blocks])
        + "\n</html>\n"
    )


def element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text)}</{tag}>"


def folded(summary: str, block: str) -> str:
    return f"<details>{element('summary', summary)}{block}</details>"


def bullets(*items: str) -> str:
    return f"<ul>{''.join(element('li', item) for item in items)}</ul>"


def table(cells: pd.DataFrame) -> str:
    header, *rows = (
        f"<tr>{''.join(_cell(tag, str(cell)) for cell in row)}</tr>"
        for tag, row in [("th", cells.columns), *(("td", row) for row in cells.to_numpy())]
    )
    return f'<div class="table"><table>{header}{"".join(rows)}</table></div>'


def _cell(tag: str, text: str) -> str:
    style = ""
    if text in VERDICT_COLOURS:
        style = f' style="font-weight: 600; color: {VERDICT_COLOURS[text]}"'
    # A narrow window breaks a cell before its ±, so that no column scrolls out of sight.
    return f"<{tag}{style}>{escape(text).replace('± ', '±&nbsp;')}</{tag}>"


def picture(path: PathLike, description: str) -> str:
    small = io.BytesIO()
    with Image.open(path) as image:  # a palette makes a chart a third of the size
        image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(small, "png")
    content = base64.b64encode(small.getvalue()).decode()
    return f'<img src="data:image/png;base64,{content}" alt="{escape(description)}">'
