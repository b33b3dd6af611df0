"""Builds HTML with MarkupSafe: every value that is not `Markup` is escaped."""

from collections.abc import Iterable, Sequence

from markupsafe import Markup

NO_MATHJAX_CLASSES = "tex2jax_ignore mathjax_ignore"  # CSS classes that stop notebooks from typesetting $...$


def join_html(*parts: object) -> Markup:
    """Concatenates strings, numbers, `Markup` and nested iterables of them. None is skipped."""
    return Markup().join(
        join_html(*part) if isinstance(part, Iterable) and not isinstance(part, str) else part  # type: ignore[misc]
        for part in parts
        if part is not None
    )


def build_tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """Builds an element: `build_tag("p.note", text, data_row=3)` is `<p class="note" data-row="3">text</p>`.

    Args:
      name: the tag name, optionally followed by dot-separated CSS classes.
      *children: the content, as for `join_html`.
      **attributes: underscores in a key become hyphens. An attribute whose value is None is omitted.
    """
    name, *classes = name.split(".")
    attributes = {"class": " ".join(classes).strip() or None} | attributes
    pairs = ((key.replace("_", "-"), value) for key, value in attributes.items() if value is not None)
    start_tag = join_html(name, (Markup(' {}="{}"').format(*pair) for pair in pairs))
    return Markup("<{}>{}</{}>").format(start_tag, join_html(*children), name)


def build_html_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """Builds a `<table>` element.

    Args:
      header: the column headers. If it is empty, `<thead>` is omitted.
      rows: the cells of each row. The first cell is the row header.
    """
    head = build_tag("thead", build_tag("tr", (build_tag("th", cell) for cell in header))) if header else None
    body = (
        build_tag("tr", build_tag("th", first), (build_tag("td", cell) for cell in rest))
        for first, *rest in rows
    )
    return build_tag(f"table.{NO_MATHJAX_CLASSES}", head, build_tag("tbody", body))
