"""Links between threads, such as a site's duplicate questions, which training takes as a sign of relevance."""

import re

from ..errors import ForteError
from .lines import FilePath, content_lines, read_text


def read_links(path: FilePath) -> list[tuple[str, str]]:
    """The two thread ids that begin each line. A title or a header is a link between no known threads."""
    rows = (re.findall(r"[^\s,;\"']+", line) for _, line in content_lines(read_text(path)))
    links = [(cells[0], cells[1]) for cells in rows if len(cells) > 1]
    if not links:
        raise ForteError(f"{path}: no links; expected two thread ids on each line")
    return links
