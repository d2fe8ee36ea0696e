"""ARQMath's Posts XML, which gives the formulas of its tables their titles and the text around them."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from html import escape, unescape
from typing import NamedTuple

from ..records import BadRow, Occurrence, Position, positioned
from .documents.passages import Passage, Passages, tidy
from .lines import TOO_LONG, Line
from .rows import Origin, Row, text_fault

_ROW = re.compile(r"(?=<row\b)", re.IGNORECASE)
_START_TAG = re.compile(r"""<(row(?:"[^"]*"|'[^']*'|[^>"'/]|/(?!>))*+)/?>""", re.IGNORECASE)
_BLOCKS = "p|div|li|ul|ol|dl|dd|dt|blockquote|pre|h[1-6]|hr|table|thead|tbody|tr"
_INLINE = "a|b|br|code|del|em|i|img|kbd|s|span|strike|strong|sub|sup|td|th"
# The sites allow only these tags, so any other `<` is mathematics, as is every one in a formula's span.
_MARKUP = re.compile(
    rf"""(?P<opener><span\s(?=[^<>]*math-container)(?:[^<>]*?\bid=["']?(?P<id>[\w-]+))?[^<>]*>)
            (?P<formula>(?:[^<]|<(?!/?span\b))*+)</span>
      | <!--[^<>]*--> | </?(?:(?P<block>{_BLOCKS})|(?P<inline>{_INLINE}))
            (?:\s+[\w-]+=(?:"[^"]*"|'[^']*'|\w+))*\s*/?>
      | (?P<stray><)""",
    re.VERBOSE | re.IGNORECASE,
)
_DELIMITERS = re.compile(r"^(?:\$\$?|\\[\[(])|(?<!\\)(?:\$\$?|\\[\])])$")
_ENTITY = re.compile(r"&#?\w+;")


class _Post(NamedTuple):
    title: str
    opening: str  # the first passage of its body
    positions: dict[str, tuple[str, Position]]  # each formula's passage and position, by its id


class Posts:
    """The posts wait in a temporary database, since they come in another order than their formulas."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE posts (id TEXT PRIMARY KEY, title TEXT, body TEXT)")
        self._post = lru_cache(maxsize=1024)(self._look_up)
        self._count = 0

    def close(self) -> None:
        self._db.close()

    def read(self, lines: Iterator[Line], origin: Origin) -> Iterator[Row | None]:
        """Keep a file's posts, yielding None for each."""
        for _, post in read_posts(lines, origin):
            if isinstance(post, dict):
                kept = post["id"], post.get("title", ""), post.get("body", "")
                self._db.execute("INSERT OR REPLACE INTO posts VALUES (?, ?, ?)", kept)
                self._count += 1
            yield None if isinstance(post, dict) else post

    def describe(self, row: Occurrence) -> Occurrence:
        """The row with its thread's title and its passage, if its post is known."""
        if not self._count or not row.post_id:
            return row
        post = self._post(row.post_id)
        title = row.title or post.title or self._title(row.thread_id)
        context, position = post.positions.get(row.id, (post.opening, Position()))
        if row.context:
            context, position = row.context, row.position
        return positioned(row._replace(title=title, context=context), position)

    def _title(self, post_id: str) -> str:
        found = self._db.execute("SELECT title FROM posts WHERE id = ?", (post_id,)).fetchone()
        return plain_title(found[0]) if found else ""

    def _look_up(self, post_id: str) -> _Post:
        found = self._db.execute("SELECT title, body FROM posts WHERE id = ?", (post_id,)).fetchone()
        title, body = found or ("", "")
        passages = _passages(body)
        positions = {
            id: (text, position)
            for text, formulas in [*_passages(title), *passages]
            for id, position in formulas
        }
        return _Post(plain_title(title), passages[0].text if passages else "", positions)


def read_posts(lines: Iterator[Line], origin: Origin) -> Iterator[tuple[int, dict[str, str] | BadRow]]:
    """Each post's line and lower-cased attributes. It is parsed alone, so a bad one spoils no other."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    number = 0
    for number, text in _rows(lines):
        post = {}
        fault = TOO_LONG if text is None else text_fault(text)
        if text and not fault:
            with suppress(etree.XMLSyntaxError):
                post = {name.lower(): value for name, value in etree.fromstring(text, parser).items()}
        yield (
            number,
            post
            if "id" in post
            else origin.bad(number, fault or "the row is not well-formed XML with an Id"),
        )
    if not number:
        yield 0, origin.bad(0, "the file has no <row> of a post")


def _rows(lines: Iterator[Line]) -> Iterator[Line]:
    """Each `<row>` element as a well-formed one, with the line where it starts."""
    start, pending = 0, list[str]()
    for number, text in lines:
        if text is None:
            yield number, None
            continue
        before, *rows = _ROW.split(text)
        pending += [before] * bool(pending)
        for row in rows:
            if pending:
                yield start, _element("".join(pending))
            start, pending = number, [row]
    if pending:
        yield start, _element("".join(pending))


def _element(text: str) -> str:
    tag = _START_TAG.match(text)
    return f"<{tag[1].replace('<', '&lt;')}/>" if tag else text


def well_formed(body: str) -> str:
    """A post's HTML, with each `<` of its mathematics escaped so that no parser takes it for a tag."""

    def mend(found: re.Match[str]) -> str:
        if found["opener"]:
            return f"{found['opener']}{escape(_unescaped(found['formula']), quote=False)}</span>"
        return "&lt;" if found["stray"] else found[0]

    return _MARKUP.sub(mend, body)


def plain_title(title: str) -> str:
    """A title is HTML only if ARQMath has marked a formula in it. Otherwise it may hold `a<b`."""
    if "<span" in title:
        title = _unescaped(_MARKUP.sub(lambda found: found["formula"] or found["stray"] or "", title))
    return tidy(title)


def _unescaped(text: str) -> str:
    """Only whole entities, since the `&lt` of an alignment such as `a&lt` is none."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def _passages(markup: str) -> list[Passage[str]]:
    """The passages of a title or a body, whose formulas are known by the ids of their spans."""
    passages: Passages[str] = Passages()
    done = 0
    for found in _MARKUP.finditer(markup):
        passages.prose(_unescaped(markup[done : found.start()]))
        done = found.end()
        if found["opener"]:
            formula = _unescaped(found["formula"]).strip()
            displayed = formula.startswith(("$$", r"\[", r"\begin"))
            passages.formula(found["id"] or "", _DELIMITERS.sub("", formula), displayed=displayed)
        elif found["block"]:
            passages.end_paragraph()
        else:
            passages.prose(found["stray"] or " " * ((found["inline"] or "").lower() in ("br", "td", "th")))
    passages.prose(_unescaped(markup[done:]))
    return list(passages)
