"""Relation signs that are typed for brackets: `<p, q>`, `\\parallel u\\parallel` and `\\mid x\\mid`."""

from typing import NamedTuple

from ..notation import EQUALITY, SIGNS
from ..tree import NUMBER
from .items import Item, Role

_BARS = {r"\parallel": r"\|", r"\mid": "|"}
LOOKALIKES = frozenset([">", *_BARS])


def mark_brackets(items: list[Item]) -> None:
    """Turn the relation signs that can only be brackets into brackets."""
    written = [item for item in items if item.role != Role.BLANK]
    _mark_angles(written)
    for item in written:
        if item.label == r"\mid" and item.sub is not None and item.sub.head == "=":  # an evaluation
            item.become(Role.BAR, "|")
    for sign, bar in _BARS.items():
        positions = [
            position
            for position, item in enumerate(written)
            if item.label == sign and not _is_alone(written, position)
        ]
        if len(positions) > 1 and any(_lacks_operand(written, position) for position in positions):
            for position in positions:
                written[position].become(Role.BAR, bar)


def _ends_operand(item: Item | None) -> bool:
    return item is not None and item.role not in (Role.INFIX, Role.OPEN, Role.BIG, Role.GAP, Role.NEWLINE)


def _is_alone(items: list[Item], position: int) -> bool:
    """Whether brackets hold nothing but this sign."""
    return [item.role for item in items[max(position - 1, 0) : position + 2 : 2]] == [Role.OPEN, Role.CLOSE]


def _lacks_operand(items: list[Item], position: int) -> bool:
    if not position or position + 1 == len(items) or items[position - 1].role in (Role.INFIX, Role.OPEN):
        return True
    item, following = items[position : position + 2]
    if following.label in SIGNS:
        return item.label == r"\parallel" and (item.has_scripts or following.label == "+")
    return following.role in (Role.INFIX, Role.CLOSE)


class _Angle(NamedTuple):
    """A `<` that may open a pair: where it is, how many brackets are open there, and what it follows."""

    position: int
    depth: int
    after_operand: bool


def _mark_angles(items: list[Item]) -> None:
    stack: list[_Angle] = []
    depth, separator, seen = 0, -1, False  # `separator` is the position of the last comma or bar
    for position, item in enumerate(items):
        label = item.label
        previous = items[position - 1] if position else None
        if label == "<":
            # The second sign of `a << b` is in the same situation as the first.
            doubled = bool(stack) and stack[-1].position == position - 1
            stack.append(
                _Angle(position, depth, stack[-1].after_operand if doubled else _ends_operand(previous))
            )
        elif label == ">" and stack and stack[-1].depth == depth and _ends_operand(previous):
            angle = stack.pop()
            if not angle.after_operand or (
                separator > angle.position and _closes(items, position, items[angle.position - 1], seen)
            ):
                items[angle.position].become(Role.OPEN, r"\langle")
                item.become(Role.CLOSE, r"\rangle")
                seen = True
        elif label in (",", "|", r"\mid"):
            separator = position
        elif item.level <= EQUALITY:
            stack.clear()
        elif item.role in (Role.OPEN, Role.CLOSE):
            depth += 1 if item.role == Role.OPEN else -1
            while stack and stack[-1].depth > depth:
                stack.pop()


def _closes(items: list[Item], position: int, coefficient: Item, seen: bool) -> bool:
    """Whether the `>` of `c<x, y>` is a bracket. `seen` says that the line has had such a pair before."""
    following = items[position + 1] if position + 1 < len(items) else None
    if following is None or items[position].has_scripts:
        return True
    if following.label in ("=", "-", ">"):  # these may also be `>=`, `> -1` and `>>`
        return seen or (
            following.label == "=" and coefficient.node.kind is NUMBER and coefficient.node.label != "0"
        )
    return following.role in (Role.INFIX, Role.CLOSE) and following.label != r"\pm"
