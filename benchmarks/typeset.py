"""Compile the library's LaTeX books, each in two fonts and with SyncTeX, for `pdf_books.py`.

python benchmarks/typeset.py LIBRARY WORK [--books BOOK...]

Each book goes in WORK/FONT/BOOK. It needs pdflatex and TeX Live's extra packages. The library has no figures
or bibliographies, so TeX reports errors and goes on.
"""

import argparse
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple


class Book(NamedTuple):
    roots: list[str]
    preamble: str  # the file that chooses the font
    fonts: list[str]  # its own comes first
    made: tuple[str, ...] = ()  # files that its own build makes, and that may be empty


FONTS = {"latin-modern": "lmodern", "palatino": "mathpazo", "times": "mathptmx"}
BOOKS = {
    "stacks4": Book(
        ["categories", "fields", "homology", "topology"], "preamble.tex", ["latin-modern", "times"]
    ),
    "hott": Book(["hott-letter"], "main.tex", ["palatino", "latin-modern"], ("version.tex",)),
    "napkin": Book(
        ["Napkin"],
        "tex/preamble.tex",
        ["latin-modern", "palatino"],
        ("asy/figures", "tex/backmatter/all-hints.out", "tex/backmatter/all-solns.out"),
    ),
}


def typeset(source: Path, book: Book, font: str, folder: Path) -> None:
    shutil.copytree(source, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for path in [folder, *folder.rglob("*/")]:
        path.chmod(0o755)
    for name in book.made:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    preamble = folder / book.preamble
    text = preamble.read_text("utf-8").replace(f"{{{FONTS[book.fonts[0]]}}}", f"{{{FONTS[font]}}}")
    # SyncTeX cannot follow a solution that is copied to the back of the book, so each is printed in place.
    preamble.write_text(text.replace("{answers}", "[nosolutionfiles]{answers}"), "utf-8")
    for root in book.roots:
        for option in ("-draftmode", "-synctex=1"):  # The first run collects the references and the outline.
            command = ["pdflatex", "-interaction=batchmode", option, root]
            subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if not (folder / f"{root}.pdf").exists():
            raise SystemExit(f"{folder / root}.log says why there is no PDF")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path, help="holds books/")
    parser.add_argument("work", type=Path)
    parser.add_argument("--books", nargs="+", choices=BOOKS, default=list(BOOKS))
    arguments = parser.parse_args()
    for name in arguments.books:
        for font in BOOKS[name].fonts:
            typeset(arguments.library / "books" / name, BOOKS[name], font, arguments.work / font / name)


if __name__ == "__main__":
    main()
