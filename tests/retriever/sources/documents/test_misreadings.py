"""Real documents that an earlier release misread, from the benchmark data."""

import json

from forte import parse


def test_the_known_misreadings(data, tmp_path, write, read):
    cases = json.loads((data / "misreadings.json").read_text(encoding="utf-8"))["documents"]
    wrong = []
    for number, case in enumerate(cases):
        for name, text in case["files"].items():
            write(f"{number}/{name}", text)
        found = [parse(formula).tree for formula in read(tmp_path / str(number)).formulas]
        if parse(case["formula"]).tree not in found:
            wrong.append(case["kind"])
    assert cases and not wrong
