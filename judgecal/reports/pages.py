"""Self-contained HTML pages: a template in templates/ extends base.html, and every value in it is escaped."""

from functools import cache
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from judgecal.phrases import plural
from judgecal.reports import wording

if TYPE_CHECKING:
    from altair import TopLevelMixin


def render(template: str, *, fragment: bool = False, **values: object) -> str:
    """A whole page, or with `fragment` one to put inside another, such as a notebook."""
    return _environment().get_template(template).render(fragment=fragment, **values)


def svg(chart: "TopLevelMixin") -> Markup:
    """A chart as a picture that needs no script. Vega escapes the text in it."""
    import vl_convert

    return Markup(vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[]))


@cache
def _environment() -> Environment:
    loader = PackageLoader("judgecal.reports")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    formats = (wording.number, wording.percent, wording.bounds, wording.figure, plural, svg)
    pages.filters |= {write.__name__: write for write in formats}
    return pages
