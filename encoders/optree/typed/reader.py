"""Nested tokens to LaTeX: calls, scripts, indices, matrices and big operators.

Sums and relations are passed on as they are written, since the LaTeX reader knows their precedence.
"""

import re
from dataclasses import replace

from ..limits import check_depth
from . import vocabulary as known
from .brackets import Group, Item, is_group, is_sign, split
from .calls import KEYWORDS, derivative, in_usual_order
from .lexer import OPERANDS, Role, Token
from .pieces import Piece, Shape, concatenate, fill, join
from .ranges import (
    AS,
    FROM,
    OF,
    Range,
    comprehension,
    range_end,
    range_of,
    ranges_of,
    states_range,
    with_ranges_first,
)

_BRACKETS = {"{": r"\{", "}": r"\}", "||": r"\|", "⟨": r"\langle", "⟩": r"\rangle"}
_SIGNS = {"..": r"\dots", "||": r"\|", ".": r"\cdot", "%": r"\bmod"}
_INDEX = re.compile(r"[-+,:0-9i-nt ]+")
_NOTHING = Piece("", Shape.CLOSED)


def read(items: list[Item], depth: int = 0) -> Piece:
    """The LaTeX for a row of items, which lies `depth` levels deep."""
    reader = _Reader(with_ranges_first(_without_update(items) if depth == 0 else items), depth)
    pieces = []
    while reader.peek() is not None:
        pieces.append(reader.factor())
    return join(pieces)


def _without_update(items: list[Item]) -> list[Item]:
    """`w -= g` as `w <- w - g`."""
    for position, item in enumerate(items):
        if isinstance(item, Token) and item.text in known.UPDATES:
            target, change = items[:position], items[position + 1 :]
            if item.text != "+=" and any(is_sign(part, "+", "-") for part in change):
                change = [Group("(", False, change, ")")]
            return [
                *target,
                Token(Role.SIGN, r"\leftarrow"),
                *target,
                Token(Role.SIGN, item.text[0]),
                *change,
            ]
    return items


def _has_role(item: Item | None, *roles: Role) -> bool:
    return isinstance(item, Token) and item.role in roles


def _starts_operand(item: Item | None) -> bool:
    return isinstance(item, Group) or _has_role(item, *OPERANDS, Role.FUNCTION, Role.COMMAND)


def _rows(group: Group) -> list[list[list[Item]]] | None:
    """The cells of `[[a,b],[c,d]]` or `[a b; c d]`."""
    lines = split(group.items, ";")
    if group.opener == "[" and len(lines) > 1:
        rows = [
            split(line, ",") if any(is_sign(i, ",") for i in line) else _by_spaces(line) for line in lines
        ]
    else:
        inner = [part[0] for part in split(group.items, ",") if len(part) == 1]
        if len(inner) < 2 or 2 * len(inner) - 1 != len(group.items) or not is_group(group, "[({"):
            return None
        rows = [
            split(row.items, ",") for row in inner if isinstance(row, Group) and row.opener == group.opener
        ]
        if len(rows) != len(inner) or (group.opener != "[" and len(rows[0]) < 2):
            return None
    return rows if len({len(row) for row in rows}) == 1 else None


def _by_spaces(line: list[Item]) -> list[list[Item]]:
    """MATLAB's cells: `a -b` is two, and `a - b` is one."""
    cells: list[list[Item]] = []
    for position, item in enumerate(line):
        is_infix = _has_role(item, Role.SIGN) and (position + 1 == len(line) or line[position + 1].spaced)
        if not cells or (item.spaced and not is_infix and not _has_role(line[position - 1], Role.SIGN)):
            cells.append([])
        cells[-1].append(item)
    return cells


class _Reader:
    def __init__(self, items: list[Item], depth: int) -> None:
        self.items = items
        self.position = 0
        self.depth = depth

    def peek(self, ahead: int = 0) -> Item | None:
        position = self.position + ahead
        return self.items[position] if position < len(self.items) else None

    def _take(self) -> Item:
        self.position += 1
        return self.items[self.position - 1]

    def _skip(self, *signs: str) -> bool:
        found = is_sign(self.peek(), *signs)
        self.position += found
        return found

    def _take_group(self, openers: str = "([{", *, tight: bool = True) -> Group | None:
        group = self.peek()
        if not isinstance(group, Group) or not is_group(group, openers) or (tight and group.spaced):
            return None
        self.position += 1
        return group

    def _read(self, items: list[Item]) -> Piece:
        return read(items, self.depth)

    def factor(self, *, in_script: bool = False) -> Piece:
        """The next operand with all that is attached to it, or the next sign."""
        self.depth += 1
        check_depth(self.depth)
        item = self._take()
        piece = self._group(item) if isinstance(item, Group) else self._token(item)
        while piece.is_factor and (longer := self._attach(piece, in_script=in_script)):
            piece = longer
        self.depth -= 1
        return replace(piece, spaced=item.spaced)

    def _token(self, token: Token) -> Piece:
        if token.role is Role.NUMBER:
            return Piece(token.text, Shape.PRODUCT if "^" in token.text else Shape.NUMBER)
        if token.role is Role.FUNCTION:
            return self._function(token.text)
        if token.role is Role.BIG:
            return self._big(token.text)
        if token.role is Role.COMMAND:
            parts = [token.text]
            while group := self._take_group("[{"):
                parts += [group.opener, self._read(group.items).latex, group.closer]
            return Piece(concatenate(*parts), Shape.CLOSED if len(parts) > 1 else Shape.LETTER)
        if token.role in (Role.SUFFIX, Role.METHOD):  # with nothing to attach to
            return Piece(rf"\mathrm{{{token.text}}}", Shape.LETTER)
        if token.role in OPERANDS:
            return Piece(token.text, Shape.LETTER)
        if token.text in (".", "%") and not _starts_operand(self.peek()):
            return Piece(token.text.replace("%", r"\%"), Shape.SIGN)
        return Piece(_SIGNS.get(token.text, token.text), Shape.SIGN)

    def _group(self, group: Group) -> Piece:
        if rows := _rows(group):
            cells = r"\\ ".join("&".join([self._read(cell).latex for cell in row]) for row in rows)
            return Piece(concatenate(r"\begin{pmatrix}", cells, r"\end{pmatrix}"), Shape.CLOSED)
        inside = self._read(group.items)
        if group.opener == "{" and not self._is_set(group):
            is_script = self.position > 1 and is_sign(self.peek(-2), "^", "_")
            return Piece(f"{{{(inside if is_script else inside.as_factor()).latex}}}", Shape.CLOSED)
        opener, closer = (_BRACKETS.get(bracket, bracket) for bracket in (group.opener, group.closer))
        only_groups = opener + closer in ("()", "[]") and not any(is_sign(item, ",") for item in group.items)
        if only_groups and inside.latex.startswith(r"\binom") and inside.shape is Shape.CLOSED:
            return inside
        return Piece(
            concatenate(opener, inside.latex, closer), Shape.CLOSED, inside=inside if only_groups else None
        )

    def _is_set(self, braces: Group) -> bool:
        """Whether the braces that were just taken are to be seen, and do not only group as LaTeX's do."""
        if is_sign(self.peek(-2) if self.position > 1 else None, "^", "_") or is_sign(self.peek(), "^", "_"):
            return False
        return len(braces.items) < 2 or any(
            is_sign(item, ",", "|", ":", r"\mid") or is_group(item, "|") for item in braces.items
        )

    def _arguments(self, group: Group) -> list[list[Item]]:
        """What the commas separate, less keywords such as `axis=0`."""
        arguments = []
        for part in split(group.items, ","):
            sides = split(part, "=")
            keyword = "".join(item.text for item in sides[0] if isinstance(item, Token)) if sides[1:] else ""
            keyword = keyword.removeprefix(r"\mathrm{").removesuffix("}")
            if part and keyword not in known.OPTIONS:
                arguments.append(sides[1] if keyword in KEYWORDS else part)
        return arguments

    def _attach(self, piece: Piece, *, in_script: bool) -> Piece | None:
        """The piece with the script, mark, index or arguments that follow it; None if there are none."""
        item = self.peek()
        if isinstance(item, Group):
            return None if item.spaced or in_script else self._bracket_after(piece, item)
        if item is None or (in_script and item.text in ("!", "'")):
            return None
        if item.role is Role.SUFFIX:
            self.position += 1
            return self._suffixed(piece, item.text)
        if item.role is Role.METHOD:
            self.position += 1
            group = self._take_group("(")
            if item.text == "transpose":  # Its arguments only name the axes.
                return self._call(item.text, [piece.bare])
            if item.text in known.ATTRIBUTES:
                return fill(known.ATTRIBUTES[item.text], [piece.bare])
            others = [self._read(part) for part in self._arguments(group)] if group else []
            return self._call(item.text, [piece.bare, *others])
        if is_sign(item, "!", "'"):
            self.position += 1
            base = piece if piece.shape is not Shape.FRACTION else piece.bracketed()
            return Piece(
                concatenate(base.latex, item.text), Shape.LETTER if item.text == "'" else Shape.CLOSED
            )
        if (
            is_sign(item, "*")
            and not item.spaced
            and is_sign(self.peek(1) or Token(Role.SIGN, "="), "=", ",")
        ):
            self.position += 1
            return replace(piece.as_base(), sup="*")
        if is_sign(item, "^", "_") and self.peek(1) is not None:
            self.position += 1
            return self._raised(piece) if item.text == "^" else self._lowered(piece)
        return None

    def _bracket_after(self, piece: Piece, group: Group) -> Piece | None:
        if piece.shape is not Shape.LETTER or not is_group(group, "([") or _rows(group):
            return None
        self.position += 1
        parts = [self._read(part) for part in self._arguments(group)]
        inside = ", ".join(part.latex for part in parts)
        if group.opener == "[" and _INDEX.fullmatch(inside) and piece.base not in known.BRACKETED:
            return self._subscripted(
                piece, inside[::3] if all(len(part.latex) == 1 for part in parts) else inside
            )
        if piece.latex == "D" and group.opener == "[" and len(parts) > 1 and len(parts[0].latex) > 1:
            return derivative(parts[0], parts[1:])
        if piece.latex == "C" and len(parts) == 2 and re.match("[0-9nmN]", inside):
            return fill(known.CALLS["binom", 2], parts)
        return Piece(concatenate(piece.latex, group.opener, inside, group.closer), Shape.CLOSED)

    def _suffixed(self, piece: Piece, suffix: str) -> Piece:
        if suffix in known.ACCENTS and piece.shape is Shape.LETTER:
            return replace(piece, base=fill(known.ACCENTS[suffix], [Piece(piece.base, Shape.LETTER)]).latex)
        suffixed = fill(known.SUFFIXES[suffix], [piece.bare])
        return replace(suffixed, shape=Shape.LETTER) if suffix == "prime" else suffixed

    def _subscripted(self, piece: Piece, script: str) -> Piece:
        separator = "," if piece.sub and len(piece.sub + script) > 2 else ""
        return replace(piece, sub=concatenate(piece.sub, separator, script))

    def _lowered(self, piece: Piece) -> Piece:
        item = self.peek()
        if isinstance(item, Token) and item.role is Role.SUFFIX:
            return piece
        return self._subscripted(piece, self._script(single=True).latex)

    def _raised(self, piece: Piece) -> Piece:
        item = self.peek()
        if (
            isinstance(item, Group)
            and item.opener == "("
            and piece.shape is Shape.LETTER
            and piece.base != "e"
        ):
            # `f^(n)(x)` is a derivative and `x^(i)` a member of a sequence, where `x^(n+1)` is a power.
            only = item.items[0] if len(item.items) == 1 else None
            letter = only.text if isinstance(only, Token) and only.role is Role.LETTER else ""
            if letter in tuple("ijklt") or (letter and is_group(self.peek(1), "(") and piece.base in "fghy"):
                self.position += 1
                return replace(piece.as_base(), sup=f"({letter})")
        exponent = self._script(whole_run=piece.latex == "e")
        # Nobody means half of x by `x^1/2`, or half of the exponential by `e^-x^2/2`.
        is_divided = exponent.latex in ("1", "-1") or (piece.latex == "e" and exponent.latex.startswith("-"))
        slash, number = self.peek(), self.peek(1)
        if (
            is_divided
            and is_sign(slash, "/")
            and isinstance(number, Token)
            and number.role is Role.NUMBER
            and not number.spaced
        ):
            self.position += 2
            sign, top = re.findall("(-?)(.*)", exponent.latex)[0]
            return replace(piece.as_base(), sup=rf"{sign}\frac{{{top}}}{{{number.text}}}")
        return replace(piece.as_base(), sup=exponent.latex)

    def _script(self, *, single: bool = False, whole_run: bool = False) -> Piece:
        """A script with its sign. `single`: it has no scripts of its own. `whole_run`: as in `e^-2x`."""
        item = self.peek()
        if isinstance(item, Token) and item.role is Role.SIGN:
            self.position += 1
            following = self.peek()
            if item.text not in ("-", r"\pm") or not _starts_operand(following):
                return Piece(item.text, Shape.LETTER)
            if following is not None and following.spaced and not item.spaced:  # `Na^+ + e^-`
                return Piece(item.text, Shape.LETTER)
            script = self._script(single=single, whole_run=whole_run)
            return Piece(concatenate(item.text, script.as_factor().latex), Shape.SUM)
        if item is None:
            return _NOTHING
        if (
            isinstance(item, Group)
            and is_group(item)
            and (single or item.opener == "{" or self._ends_script(1))
        ):
            self.position += 1
            return self._read(item.items)
        if (
            isinstance(item, Token)
            and item.role in OPERANDS
            and (single or (not whole_run and self._ends_script(1)))
        ):
            self.position += 1
            return Piece(item.text, Shape.LETTER)
        run = [self.factor(in_script=True)]
        while whole_run and self._continues_run() and not self._is_letter("e"):
            run.append(self.factor(in_script=True))
        return join(run).bare

    def _ends_script(self, ahead: int) -> bool:
        """Whether an exponent ends here. In `x^2_i` and `A^-1.T` what follows belongs to the base."""
        if is_sign(self.peek(ahead), "_"):
            return not _has_role(self.peek(ahead - 1), Role.LETTER) or self._is_letter("T", ahead - 1)
        return not is_sign(self.peek(ahead), "^")

    def _is_letter(self, letter: str, ahead: int = 0) -> bool:
        item = self.peek(ahead)
        return isinstance(item, Token) and item.text == letter

    def _continues_run(self) -> bool:
        """Whether a letter or a number follows with no space, and is not a differential."""
        item = self.peek()
        is_differential = self._is_letter("d") and _has_role(self.peek(1), Role.LETTER)
        return item is not None and not item.spaced and _has_role(item, *OPERANDS) and not is_differential

    def _bare_argument(self, *, spaces: bool) -> Piece | None:
        """The `2x` of `sin 2x`; with `spaces`, also the `n x` of `cos n x`."""
        self._skip(OF)
        if not _starts_operand(self.peek()):
            return None
        run = [self.factor()]
        while run[0].shape in (Shape.NUMBER, Shape.LETTER) and (
            self._continues_run()
            or (
                spaces
                and _has_role(self.peek(), Role.LETTER)
                and not (self._is_letter("d") or self._is_letter("e"))
            )
        ):
            run.append(self.factor())
        return join(run)

    def _function(self, name: str) -> Piece:
        if name in known.CONSTANTS:
            self._take_group()
            return Piece(known.CONSTANTS[name], Shape.LETTER)
        head = (
            self._with_scripts(Piece(known.FUNCTIONS.get(name, ""), Shape.LETTER))
            if name in known.FUNCTIONS
            else None
        )
        if head and head.sub and head.base in known.EXTREMA:
            return replace(head, shape=Shape.BIG)
        if group := self._take_group(tight=False):
            parts: list[list[Item]] = (
                [[group]] if group.opener == "[" and _rows(group) else self._arguments(group)
            )
            lacks_one = (name, len(parts)) not in known.CALLS and (name, 2) in known.CALLS and not head
            if lacks_one and (second := self._take_group()):  # `frac(a)(b)`; `root(3)(x)` has its index first
                parts.insert(0 if name == "root" else len(parts), second.items)
                return self._call(name, [self._read(part) for part in parts])
            arguments = [self._read(part) for part in parts]
            if head and (head.sub or head.sup):
                return self._applied(head.latex, arguments)
            return self._call(*in_usual_order(name, arguments, group.opener))
        if head and head.base in (r"\partial", r"\nabla"):
            argument = self.factor() if _starts_operand(self.peek()) else None
        else:
            argument = self._bare_argument(spaces=head is not None)
        if head:
            return Piece(concatenate(head.latex, argument.latex), Shape.APPLIED) if argument else head
        if argument and (name, 1) in known.CALLS:
            return self._call(name, [argument])
        word = f"\\{name}" if name in ("frac", "binom") else rf"\mathrm{{{name}}}"
        return Piece(concatenate(word, argument.latex if argument else ""), Shape.PRODUCT)

    def _call(self, name: str, arguments: list[Piece]) -> Piece:
        if name in ("diff", "derivative") and len(arguments) > 1:
            return derivative(arguments[0], arguments[1:])
        if name in ("mean", "average") and len(arguments) == 2 and arguments[1].shape is Shape.NUMBER:
            arguments = arguments[:1]  # The number is an axis.
        if name == "mean" and len(arguments) == 1 and arguments[0].shape is Shape.LETTER:
            name = "bar"
        if (name, len(arguments)) in known.CALLS:
            piece = fill(known.CALLS[name, len(arguments)], arguments)
            return (
                replace(piece, shape=Shape.LETTER) if name in known.ACCENTS and len(arguments) == 1 else piece
            )
        if name in known.BIG and len(arguments) == 1:
            return Piece(concatenate(known.BIG[name], arguments[0].as_factor().latex), Shape.BOUND)
        return self._applied(
            known.FUNCTIONS.get(name) or rf"\mathrm{{{known.NAMES.get(name, name)}}}", arguments
        )

    def _applied(self, head: str, arguments: list[Piece]) -> Piece:
        return Piece(concatenate(head, "(", ", ".join(piece.latex for piece in arguments), ")"), Shape.CLOSED)

    def _with_scripts(self, head: Piece) -> Piece:
        """A function or a big operator with the scripts that follow it."""
        while is_sign(self.peek(), "_", "^") and self.peek(1) is not None:
            is_lower = is_sign(self._take(), "_")
            braced = is_group(self.peek())
            parts = [self._script(single=True).latex]
            # A big operator's limits often go without brackets: `sum_k=0^n-1 x`, `int_0^2pi f`.
            stop = self._limit_end() if head.shape is Shape.BIG and not braced else self.position
            parts.append(self._read(self.items[self.position : stop]).latex)
            self.position = stop
            head = (
                replace(head, sub=concatenate(*parts)) if is_lower else replace(head, sup=concatenate(*parts))
            )
        return head

    def _limit_end(self) -> int:
        """Where a limit ends that began with the last item: at a space or the other limit, if one is near."""
        for stop in range(self.position, min(self.position + 5, len(self.items))):
            item = self.items[stop]
            if item.spaced:
                return stop
            if is_sign(item, "^", "_"):
                return stop if stop == self.position or is_sign(self.peek(), "=", "-") else self.position
            if not _has_role(item, *OPERANDS, Role.SIGN):
                break
        return self.position

    def _big(self, operator: str) -> Piece:
        head = self._with_scripts(Piece(operator, Shape.BIG))
        if not head.sub:
            is_limit = operator.startswith(r"\lim")
            group = self.peek()
            if isinstance(group, Group) and is_group(group):
                found = range_of(split(group.items, ","), is_limit=is_limit)
                if found and states_range(group.items):
                    self.position += 1
                    head = self._ranged(head, found)
                elif whole := self._big_call(head, group, is_limit=is_limit):
                    return whole
            else:
                start = self.position + is_sign(group, FROM, AS)
                stop = range_end(self.items, start)
                if stop and (found := range_of([self.items[start:stop]], is_limit=is_limit)):
                    self.position = stop
                    head = self._ranged(head, found)
        self._skip(OF, ",", ":")
        return head

    def _big_call(self, head: Piece, group: Group, *, is_limit: bool) -> Piece | None:
        """`sum(f, k, 1, n)` and the like. None where the bracket is only the first factor of the body."""
        body, *rest = self._arguments(group) or [[]]
        if head.base in (r"\sum", r"\prod") and len(rest) == 1 and self._read(rest[0]).shape is Shape.NUMBER:
            rest = []  # In `sum(x, 0)` the number is an axis.
        found = ranges_of(rest, is_limit=is_limit) if rest else []
        if rest and states_range(group.items):  # `sum(k=1, n, f)`
            *ranges, body = body, *rest
            found = ranges_of(ranges, is_limit=is_limit)
        if generated := comprehension(group.items):
            body, found = generated
        is_complete = self.peek(1) is None or (
            _has_role(self.peek(1), Role.SIGN) and not is_sign(self.peek(1), "^")
        )
        if not found and (rest or group.spaced or not is_complete):
            return None
        self.position += 1
        inside = self._read(body)
        parts = [
            *([self._ranged(head, each).latex for each in found] or [head.latex]),
            inside.bracketed().latex if inside.shape is Shape.SUM else inside.latex,
        ]
        for variable, _, _ in reversed(found if "int" in head.base else []):
            parts += [r"\,d", self._read(variable).latex] if variable else []
        return Piece(concatenate(*parts), Shape.BOUND)

    def _ranged(self, head: Piece, found: Range) -> Piece:
        variable, lower, upper = (self._read(part).latex for part in found)
        if "int" in head.base:
            return replace(head, sub=lower, sup=upper)
        relation = r"\to" if head.base.startswith(r"\lim") else "="
        return replace(
            head, sub=concatenate(variable, relation if variable and lower else "", lower), sup=upper
        )
