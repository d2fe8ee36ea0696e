"""markdown-it's parser of blocks, with paragraphs that keep their formulas whole, and with colon fences."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin

from .delimiters import Scanner
from .markdown_inline import next_span

_UNDERLINE = re.compile(r"(?:=+|-+)[ \t]*")
_COLON_FENCE = re.compile(r":{3,}\s*(.*)")


def parse_blocks(text: str) -> list[Token]:
    """The tokens of the blocks. The text of paragraphs and headings is left unparsed, in `inline` tokens."""
    return _PARSER.parse(text, {"scanner": Scanner(text)})


def _content(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _after_spans(state: StateBlock, line: int, end_line: int) -> int:
    """The next line that does not start inside a formula or code."""
    position = state.bMarks[line]
    while span := next_span(state.env["scanner"], position, state.eMarks[line]):
        if span.end > state.eMarks[end_line - 1]:
            return end_line
        position = span.end
        while state.eMarks[line] < position:
            line += 1
    return line + 1


def _paragraph(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    """A paragraph or an underlined heading. No line inside a formula ends it, whatever it starts with."""
    terminators = state.md.block.ruler.getRules("paragraph")
    parent, state.parentType = state.parentType, "paragraph"
    line, is_heading = _after_spans(state, start_line, end_line), False
    while line < end_line and not state.isEmpty(line):
        indent = state.sCount[line] - state.blkIndent
        if state.sCount[line] >= 0 and indent < 4:
            is_heading = indent >= 0 and bool(_UNDERLINE.fullmatch(_content(state, line)))
            if is_heading or any(rule(state, line, end_line, True) for rule in terminators):
                break
        line = _after_spans(state, line, end_line)
    state.parentType, state.line = parent, line + is_heading
    state.push("heading_open" if is_heading else "paragraph_open", "", 0)
    token = state.push("inline", "", 0)
    token.content, token.map = state.getLines(start_line, line, state.blkIndent, False), [start_line, line]
    return True


def _colon_fence(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    """MyST nests fences by their lengths and Pandoc does not, but in both only an opening one has a name."""
    opening = _COLON_FENCE.match(_content(state, start_line))
    if not opening or silent:
        return bool(opening)
    line, depth = start_line + 1, int(bool(opening[1]))
    while depth and line < end_line:
        if fence := _COLON_FENCE.match(_content(state, line)):
            depth += 1 if fence[1] else -1
        line += 1
    token = state.push("colon_fence", "", 0)
    token.content = state.getLines(start_line + 1, line - (not depth), state.sCount[start_line], True)
    token.info, token.map, state.line = opening[1], [start_line, line], line
    return True


_PARSER = MarkdownIt("commonmark", {"maxNesting": 100})
_PARSER.use(admon_plugin).use(myst_block_plugin).use(footnote_plugin)
_PARSER.block.ruler.at("paragraph", _paragraph)
_PARSER.block.ruler.before("fence", "colon_fence", _colon_fence, {"alt": ["paragraph", "blockquote", "list"]})
# HTML and the targets of links are read with the paragraphs. Normalizing would move the scanner's offsets.
_PARSER.disable(["inline", "footnote_tail", "normalize", "lheading", "html_block", "reference"])
