"""MediaWiki's XML exports and Stack Exchange's Posts.xml, read a page or a post at a time."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from html import escape
from urllib.parse import quote

import mwparserfromhell
from lxml import etree
from mwparserfromhell.nodes import Heading as WikiHeading
from mwparserfromhell.nodes import Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from ..lines import TOO_LONG, Line
from ..posts import plain_title, read_posts
from ..rows import NOT_UTF8, Origin, Row, text_fault
from .html import pieces_of_fragment
from .pieces import Heading, Math, Piece, Unreadable, occurrences

_CODE = ("code", "pre", "nowiki", "source", "syntaxhighlight")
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
                if element.findtext("{*}ns", "0") == "0" and re.search("<math", text, re.IGNORECASE):
                    url = base and f"{base}/{quote(page, safe='/:(),')}"
                    pieces = _wiki_pieces(mwparserfromhell.parse(text, skip_style_tags=True), start)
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


def _wiki_pieces(code: Wikicode, line: int) -> Iterator[Piece]:
    for node in code.nodes:
        if isinstance(node, Text):
            yield re.sub(r"'{2,}", "", node.value)
        elif isinstance(node, WikiHeading):
            yield Heading(node.title.strip_code())
        elif isinstance(node, Wikilink):
            yield from _wiki_pieces(node.text or node.title, line)
        elif isinstance(node, Template):
            for parameter in node.params:
                yield from (piece for piece in _wiki_pieces(parameter.value, line) if isinstance(piece, Math))
        elif isinstance(node, Tag) and node.contents and str(node.tag).lower() not in _CODE:
            if str(node.tag).lower() == "math":
                yield Math(line, str(node.contents))
            else:
                yield from _wiki_pieces(node.contents, line)
        line += str(node).count("\n")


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
            markup = heading if "<span" in heading else escape(heading)
            pieces = pieces_of_fragment(f"<p>{markup}</p>{post.get('body', '')}")
            yield from (
                row._replace(line=number)
                for row in occurrences(
                    (piece for piece in pieces if not isinstance(piece, Heading)),
                    origin,
                    title,
                    name=f"{host or origin.unique_name}/{post['id']}",
                    url=host and f"https://{host}/{'a' if 'parentid' in post else 'q'}/{quote(post['id'])}",
                    post_id=post["id"],
                    thread_id=thread,
                )
            )
