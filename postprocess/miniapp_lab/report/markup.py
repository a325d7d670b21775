"""HTML as a tree, so that text is always escaped and never pasted."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring


def tag(name: str, /, *content: Element | str, **attributes: str) -> Element:
    """A trailing underscore is dropped from attributes, for `class_`."""
    element = Element(name, {key.rstrip("_"): value for key, value in attributes.items()})
    for part in content:
        if isinstance(part, Element):
            element.append(part)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + part
        else:
            element.text = (element.text or "") + part
    return element


def table(head: Sequence[str], rows: Iterable[Sequence[Element | str]], style: str) -> Element:
    top = [tag("tr", *(tag("th", name) for name in head))] if head else []
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("div", tag("table", *top, *body, class_=style), class_="scroll")


def picture(path: Path, caption: str) -> Element:
    source = "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
    image = tag("img", src=source, alt=path.stem)
    return tag("figure", image, tag("figcaption", caption), class_=path.stem.split("-")[0])


def page(title: str, *body: Element) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", Path(__file__).with_name("report.css").read_text()),
    )
    root = tag("html", head, tag("body", *body), lang="en")
    return "<!DOCTYPE html>\n" + tostring(root, encoding="unicode", method="html") + "\n"
