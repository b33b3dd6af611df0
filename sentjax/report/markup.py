"""The layout of a self-contained HTML page."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from string import Template

from markupsafe import Markup

from sentjax.utils.html import build_html_table, build_tag, join_html
from sentjax.utils.paths import PathLike
from sentjax.utils.storage import open_atomic_file


def truncate_text(text: str, max_length: int) -> str:
    """Truncates `text` to `max_length` characters, including the ellipsis."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def render_caption(*parts: object) -> Markup:
    """Renders an explanatory paragraph for the content that follows."""
    return build_tag("p.caption", *parts)


def render_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """Renders a table whose first column holds row headers. It scrolls horizontally on overflow."""
    return build_tag("div.wide", build_html_table(header, rows))


def render_columns(*parts: object) -> Markup:
    """Renders `parts` as columns, which stack vertically on a narrow screen."""
    return build_tag("div.columns", (build_tag("div", part) for part in parts))


def render_details(summary: str, *parts: object) -> Markup:
    """Renders a collapsed `<details>` element, which expands on click and for printing."""
    return build_tag("details", build_tag("summary", summary), *parts)


@dataclass(frozen=True)
class Page:
    """A complete HTML page. Notebooks display it inline."""

    html: str = field(repr=False)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Writes the page to `path` atomically. An existing file is an error unless `overwrite` is true."""
        with open_atomic_file(path, overwrite) as file:
            file.write(self.html.encode(errors="replace"))

    def _repr_html_(self) -> str:
        """An iframe isolates the page's styles and script from the notebook's."""
        style = "width:100%;height:720px;border:1px solid #ddd"
        return build_tag("iframe", sandbox="allow-scripts", style=style, srcdoc=self.html)


def render_document(
    subtitle: str, title: str, sections: Mapping[str, object], *, style: str = "", script: str = ""
) -> str:
    """Returns the HTML of a `Page`.

    Args:
      subtitle: the small line above the title.
      sections: the contents by heading. Empty sections are omitted. "How it did" gets the id "how-it-did".
      style, script: page-specific CSS and JavaScript, from `read_asset`. They are not escaped.
    """
    bodies = {name: join_html(body) for name, body in sections.items()}
    visible_sections = [(name, "-".join(name.lower().split()), body) for name, body in bodies.items() if body]
    return Template(read_asset("shell.html")).substitute(
        kind=join_html(subtitle),
        title=join_html(title),
        links=join_html(build_tag("a", name, href=f"#{anchor}") for name, anchor, _ in visible_sections),
        sections=join_html(
            build_tag("section", build_tag("h2", name), body, id=anchor)
            for name, anchor, body in visible_sections
        ),
        style=read_asset("shell.css") + style,
        script=read_asset("shell.js") + script,
    )


def read_asset(name: str) -> str:
    return (files("sentjax.report") / name).read_text("utf-8")
