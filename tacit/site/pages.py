"""Writing the pages. The templates escape all text, and no text of a user is part of a link."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tacit.charts.stages import Cover
from tacit.charts.svg import as_svg
from tacit.site.comparison import comparisons
from tacit.site.content import Site
from tacit.text import printable

NARROW_CHART = 48  # characters
_LANGUAGES = {".spthy": "For Coq and Tamarin", ".pv": "For ProVerif"}


def _shown(value: Any) -> Any:
    """Markup, which the templates' own macros give, is a subclass of `str` and stays as it is."""
    return printable(value) if type(value) is str else value


def write_pages(site: Site, folder: Path) -> None:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(site=site, languages=_LANGUAGES, Cover=Cover)

    def write(link: str, text: str) -> None:
        (folder / link).parent.mkdir(exist_ok=True)
        (folder / link).write_text(text, encoding="utf-8")

    def page(link: str, template: str, **values: Any) -> None:
        write(link, templates.get_template(template).render(root="../" * link.count("/"), **values))

    page("style.css", "style.css")
    page("index.html", "matrix.html")
    page("compare.html", "compare.html", comparisons=list(comparisons(site.protocols)))
    for protocol in site.protocols:
        page(f"{protocol.slug}/index.html", "protocol.html", protocol=protocol)
        for entry in protocol.entries:
            page(f"{entry.link}.html", "claim.html", protocol=protocol, entry=entry)
            if chart := entry.explanation.chart:
                caption = entry.explanation.caption
                write(f"{entry.link}.svg", as_svg(chart, caption))
                write(f"{entry.link}.narrow.svg", as_svg(chart, caption, NARROW_CHART))
    for link, file in {file.link: file for file in site.sources.values()}.items():
        page(link, "source.html", file=file)
