"""The part of the Approach0 benchmark that runs in the peer's environment, where forte is not installed.

python approach0_worker.py index|search|time FOLDER DEPTH ANSWER < LINES

A line is a document's text, with its formulas between [imath] and [/imath], or a query's keywords in JSON.
The answer is JSON, in a file because the engine prints on both streams.
"""

import json
import re
import sys
import sysconfig
import time
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

# On the ARQMath stand-in, 1,024 took minutes to load and searched no faster.
CACHE_MEBIBYTES = 32


def load_engine() -> Any:
    """The compiled engine alone: its package imports pandas and nltk, which would count as its memory."""
    sys.path.append(str(Path(sysconfig.get_path("platlib"), "pya0")))
    engine = import_module("_pya0")
    # The fallback starts LaTeXML for each rejected formula, so results would depend on what is installed.
    engine.use_fallback_parser(False)
    return engine


def open_index(engine: Any, folder: str, mode: str) -> int:
    handle: int | None = engine.index_open(folder, option=mode, highlight=False)
    if handle is None:
        sys.exit(f"Approach0 cannot open {folder}")
    return handle


def index(engine: Any, folder: str, texts: Iterable[str]) -> tuple[float, int]:
    """Make each text a document, numbered from 1. Returns CPU seconds and peak bytes of memory."""
    handle = open_index(engine, folder, "w")
    writer = engine.index_writer(handle)
    for number, text in enumerate(texts, 1):
        if engine.writer_add_doc(writer, content=text, url="") != number:
            sys.exit(f"Approach0 did not store document {number}: {text}")
        engine.writer_maintain(writer)
    engine.writer_maintain(writer, force=True)
    engine.writer_flush(writer)
    engine.writer_close(writer)
    engine.index_close(handle)
    # getrusage would include the peak of the process that started this one.
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return time.process_time(), 1024 * int(kibibytes)


def search(engine: Any, handle: int, query: str, depth: int) -> list[tuple[int, float]]:
    reply = engine.search(handle, json.loads(query), topk=depth)
    return [(hit["docid"], hit["score"]) for hit in json.loads(reply, strict=False).get("hits", [])]


def time_searches(engine: Any, handle: int, queries: Sequence[str], depth: int) -> list[float]:
    """Milliseconds for each query, after a pass over them all to warm up."""
    engine.index_memcache(handle, term_cache=0, math_cache=CACHE_MEBIBYTES)
    milliseconds = []
    for query in [*queries] * 2:
        start = time.perf_counter()
        search(engine, handle, query, depth)
        milliseconds.append(1000 * (time.perf_counter() - start))
    return milliseconds[len(queries) :]


def main() -> None:
    verb, folder, depth, answer_path = sys.argv[1:]
    engine = load_engine()
    lines = (line.decode().removesuffix("\n") for line in sys.stdin.buffer)
    answer: object
    if verb == "index":
        answer = index(engine, folder, lines)
    elif verb == "search":
        handle = open_index(engine, folder, "r")
        answer = [search(engine, handle, query, int(depth)) for query in lines]
    else:
        answer = time_searches(engine, open_index(engine, folder, "r"), list(lines), int(depth))
    Path(answer_path).write_text(json.dumps(answer))


if __name__ == "__main__":
    main()
