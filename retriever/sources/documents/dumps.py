"""MediaWiki's XML exports and Stack Exchange's Posts.xml, read a page or a post at a time."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from html import escape
from urllib.parse import quote

from lxml import etree

from ..lines import TOO_LONG, Line
from ..posts import plain_title, read_posts, well_formed
from ..rows import NOT_UTF8, Origin, Row, Unreadable, text_fault
from .html import pieces_of_fragment
from .pieces import Break, Heading, occurrences, on_line
from .wikitext import MATHEMATICS, wikitext_pieces

_HOST = re.compile(r"(?:[a-z0-9-]+\.)+(?:com|net)")


def read_wiki(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    """Articles only, each in the last revision that the file holds."""
    parser = etree.XMLPullParser(["start", "end"], resolve_entities=False, no_network=True, huge_tree=True)
    base, start, text = "", 0, ""
    for number, content in lines:
        if content is None or text_fault(content):
            raise Unreadable(number, f"reading stopped: {TOO_LONG if content is None else NOT_UTF8}")
        try:
            parser.feed(content)
        except etree.XMLSyntaxError as error:
            raise Unreadable(number, f"reading stopped: {error.msg}") from error
        for event, element in parser.read_events():
            name = etree.QName(element).localname
            if event == "start":
                start = number if name == "text" else start
            elif name == "base":
                base = (element.text or "").rpartition("/")[0]
            elif name == "revision":
                text = element.findtext("{*}text") or ""
                element.clear()
            elif name == "page":
                title = element.findtext("{*}title") or ""
                page = title.replace(" ", "_")
                if element.findtext("{*}ns", "0") == "0" and MATHEMATICS.search(text):
                    url = base and f"{base}/{quote(page, safe='/:(),')}"
                    pieces = wikitext_pieces(text, start)
                    site = base.partition("//")[2].partition("/")[0] or origin.unique_name
                    yield from occurrences(
                        pieces, origin, title, name=f"{site}/{page}", document=title, url=url
                    )
                text = ""
                if (parent := element.getparent()) is not None:
                    parent.remove(element)
    try:
        parser.close()
    except etree.XMLSyntaxError as error:
        raise Unreadable(0, f"the dump ends too soon: {error.msg}") from error


def read_exchange(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    """A dump does not name its site, so posts get links only in a folder named after it."""
    host = next((name for name in reversed(origin.path.parent.parts[-2:]) if _HOST.fullmatch(name)), "")
    with closing(sqlite3.connect("", check_same_thread=False)) as titles:
        titles.execute("CREATE TABLE titles (id TEXT PRIMARY KEY, title TEXT)")
        for number, post in read_posts(lines, origin):
            if not isinstance(post, dict):
                yield post
                continue
            thread = post.get("parentid") or post["id"]
            if "title" in post:
                titles.execute(
                    "INSERT OR REPLACE INTO titles VALUES (?, ?)", (thread, plain_title(post["title"]))
                )
            [title] = titles.execute("SELECT title FROM titles WHERE id = ?", (thread,)).fetchone() or [""]
            heading = post.get("title", "")
            markup = well_formed(heading) if "<span" in heading else escape(heading)
            pieces = pieces_of_fragment(f"<p>{markup}</p>{well_formed(post.get('body', ''))}")
            rows = occurrences(
                (Break() if isinstance(piece, Heading) else piece for piece in pieces),
                origin,
                title,
                name=f"{host or origin.unique_name}/{post['id']}",
                url=host and f"https://{host}/{'a' if 'parentid' in post else 'q'}/{quote(post['id'])}",
                post_id=post["id"],
                thread_id=thread,
            )
            yield from on_line(rows, number)
