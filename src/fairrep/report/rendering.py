"""Self-contained HTML pages from `templates/`. Everything that goes in as text stays text."""

import base64
import io
from typing import Any

import jinja2
from PIL import Image

from fairrep.core.files import PathLike


def render(template: str, **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fairrep.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["embedded"] = _embedded
    return environment.get_template(template).render(context)


def _embedded(path: PathLike) -> str:
    small = io.BytesIO()
    with Image.open(path) as image:  # a palette makes a chart a third of the size
        image.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(small, "png")
    return base64.b64encode(small.getvalue()).decode()
