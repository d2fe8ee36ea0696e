"""Word, OpenDocument and EPUB files made ready for pandoc, which would show the text that they hide."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress

from lxml import etree

from ..lines import BYTES_LIMIT
from ..rows import Unreadable
from .elements import Element, local_name
from .visibility import conceal

_MARKUP_PARTS = (".xml", ".rels", ".opf", ".ncx", ".xhtml", ".html", ".htm", "mimetype")
# pandoc finds no formula whose link ends in a slash, though it writes them so itself.
_FOLDER_LINK = re.compile(rb'(<draw:object [^<>]{0,200}?xlink:href="[^"<>]{1,200})/"')
_MAY_HIDE = re.compile(rb"vanish|hidden|none|annotation|tracked-changes|<template")


def prepared(package: bytes, format: str) -> bytes:
    """The file without its hidden text, and with its pictures emptied. One that is no zip stays as it is."""
    copy = io.BytesIO()
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(package)) as old:
        markup = [part for part in old.infolist() if part.filename.lower().endswith(_MARKUP_PARTS)]
        if sum(part.file_size for part in markup) > BYTES_LIMIT:
            raise Unreadable(0, f"the document is larger than {BYTES_LIMIT:,} bytes")
        parts = dict.fromkeys(old.namelist(), b"") | {part.filename: old.read(part) for part in markup}
        styles = _parsed(parts.get("word/styles.xml") or parts.get("styles.xml", b""))
        with zipfile.ZipFile(copy, "w") as new:
            for name, data in parts.items():
                if _MAY_HIDE.search(data) or name.startswith(("word/", "content.xml")):
                    data = _without_hidden(data, _CONCEALERS[format], styles)
                new.writestr(name, _FOLDER_LINK.sub(rb'\1"', data))
        return copy.getvalue()
    return package


def _parsed(data: bytes) -> Element:
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, huge_tree=True)
    with suppress(etree.XMLSyntaxError):
        if (root := etree.fromstring(data, parser)) is not None:
            return root
    return etree.Element("empty")


def _without_hidden(data: bytes, concealer: Callable[[Element, Element], bool], styles: Element) -> bytes:
    root = _parsed(data)
    return etree.tostring(root.getroottree()) if concealer(root, styles) else data


def _attribute(element: Element | None, name: str) -> str | None:
    """Whatever its namespace."""
    attributes = [] if element is None else element.items()
    return next((value for key, value in attributes if key.rpartition("}")[2] == name), None)


def _remove(root: Element, elements: Iterable[Element]) -> bool:
    elements = list(elements)
    for element in elements:
        element.clear(keep_tail=True)
        element.tag = "forte-hidden"
    etree.strip_tags(root, "forte-hidden")
    return bool(elements)


def _vanishes(element: Element) -> bool | None:
    mark = element.find("{*}rPr/{*}vanish")
    return None if mark is None else _attribute(mark, "val") not in ("0", "false", "off")


def _conceal_word(root: Element, styles: Element) -> bool:
    """Runs in hidden type, and formulas that have no other."""
    hiding = {_attribute(style, "styleId") for style in styles.iter("{*}style") if _vanishes(style)} - {None}

    def is_hidden(run: Element) -> bool:
        if (direct := _vanishes(run)) is not None or not hiding:
            return bool(direct)
        named = [one.find("{*}pPr/{*}pStyle") for one in run.iterancestors("{*}p")][:1]
        return any(_attribute(one, "val") in hiding for one in [run.find("{*}rPr/{*}rStyle"), *named])

    runs = {run for run in root.iter("{*}r") if is_hidden(run)}
    formulas = [one for one in root.iter("{*}oMath") if runs and runs.issuperset(one.iter("{*}r"))]
    return _remove(root, [*formulas, *runs])


def _conceal_open_document(root: Element, styles: Element) -> bool:
    hiding = {
        _attribute(properties.getparent(), "name")
        for part in (root, styles)
        for properties in part.iter("{*}text-properties")
        if _attribute(properties, "display") == "none"
    } - {None}
    hidden = (
        one
        for body in root.iter("{*}body")
        for one in body.iter("*")
        if local_name(one) in ("annotation", "tracked-changes", "hidden-text")
        or (local_name(one) == "section" and _attribute(one, "display") == "none")
        or _attribute(one, "style-name") in hiding
        or _attribute(one.find("{*}hidden-paragraph"), "is-hidden") == "true"
    )
    return _remove(root, hidden)


def _conceal_book(root: Element, styles: Element) -> bool:
    return local_name(root) == "html" and bool(conceal(root, ""))


_CONCEALERS = {"docx": _conceal_word, "odt": _conceal_open_document, "epub": _conceal_book}
