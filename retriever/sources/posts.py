"""ARQMath's Posts XML, which gives the formulas of its tables their titles and the text around them."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ..records import BadRow, Occurrence
from .lines import TOO_LONG, Line
from .rows import Origin, Row, text_fault

_REACH = 200  # characters of context on each side of a formula
# Around a formula's id, where it stood. XML cannot hold these characters, so no post does.
_OPEN, _CLOSE = "\x01", "\x02"
_MARK = re.compile(f"{_OPEN}[^{_CLOSE}]*{_CLOSE}")
_ROW = re.compile(r"<row\b", re.IGNORECASE)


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
                kept = post["id"], plain_title(post.get("title", "")), _marked(post.get("body", ""))
                self._db.execute("INSERT OR REPLACE INTO posts VALUES (?, ?, ?)", kept)
                self._count += 1
            yield None if isinstance(post, dict) else post

    def describe(self, row: Occurrence) -> Occurrence:
        """An answer has its question's title."""
        if not self._count or not row.post_id:
            return row
        title, body = self._post(row.post_id)
        place = max(body.find(f"{_OPEN}{row.id}{_CLOSE}"), 0)
        before, after = (" ".join(_MARK.sub(" ", side).split()) for side in (body[:place], body[place:]))
        before = before[-_REACH - 1 :].partition(" ")[2] if len(before) > _REACH else before
        room = 2 * _REACH - len(before)
        after = after[: room + 1].rpartition(" ")[0] if len(after) > room else after
        return row._replace(
            title=row.title or title or self._post(row.thread_id)[0],
            context=row.context or f"{before} {after}".strip(),
        )

    def _look_up(self, post_id: str) -> tuple[str, str]:
        found = self._db.execute("SELECT title, body FROM posts WHERE id = ?", (post_id,)).fetchone()
        return found or ("", "")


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
    """Each `<row>` element, with the line where it starts. No attribute can hold a `<`."""
    start, pending = 0, ""
    for number, text in lines:
        if text is None:
            yield number, None
            continue
        for piece in re.split("(?=<)", text):
            if piece.startswith("<") and pending:
                yield start, pending if pending.rstrip().endswith("/>") else pending.rstrip()[:-1] + "/>"
                pending = ""
            if pending or _ROW.match(piece):
                start, pending = start if pending else number, pending + piece
    if pending:
        yield start, pending


def plain_title(title: str) -> str:
    """A title is HTML only if ARQMath has marked a formula in it. Otherwise it may hold `a<b`."""
    from lxml import html

    if "<span" in title:
        title = html.fragment_fromstring(title, create_parent=True).text_content()
    return " ".join(title.split())


def _marked(body: str) -> str:
    """HTML as plain text, in which each formula gives way to a mark that holds its id."""
    from lxml import html

    root = html.fragment_fromstring(f"<p></p>{body}", create_parent=True)
    marks = []
    for span in root.find_class("math-container"):
        marks.append(f"{_OPEN}{span.get('id', '')}{_CLOSE}")
        span.clear(keep_tail=True)
        span.text = "\ufffc"
    waiting = iter(marks)
    return " ".join(
        re.sub("\ufffc", lambda _: next(waiting, ""), " ".join(map(str, root.itertext()))).split()
    )
