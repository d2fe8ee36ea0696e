"""An operator tree back to LaTeX that parses to the same tree."""

import re
from collections.abc import Sequence

from ..notation import (
    ACCENTS,
    ADDITION,
    BIG,
    BIG_FORMS,
    COMMA,
    DIVISION,
    EQUALITY,
    EXTREMA,
    FACTOR,
    GIVEN,
    IFF,
    IMPLIES,
    INFIX,
    INTEGRALS,
    NAMES,
    PREFIX,
    QUANTIFIERS,
    RELATION,
    SIGNS,
    SMALL_FORMS,
    SYMBOLS,
    TEX_NAMES,
    TIMES,
    UNION,
)
from ..shapes import is_bold, is_clause, is_derivative_operator, is_letter, is_word, nucleus, square_group
from ..tree import (
    APPLY,
    CASES,
    DIFFERENTIAL,
    DOTS,
    FRACTION,
    FUNCTION,
    GAP,
    INDEX,
    LIST,
    MATRIX,
    OTHER,
    OVER,
    PRESUB,
    PRESUP,
    PRIME,
    PRODUCT,
    RESTRICTION,
    ROOT,
    SQUARE,
    SUB,
    SUM,
    SUP,
    TEXT,
    TUPLE,
    UNDER,
    VARIABLE,
    Node,
)
from .binders import is_bare_quantifier
from .calls import is_call, takes_braces
from .dots import BINDERS
from .logic import CONDITIONALS, VALUE_SIGNS
from .numerals import is_mixed_number
from .operators import has_range
from .packages import MACROS
from .scope import bound_variables, uses
from .text import escape, is_operator_name

# Tighter than FACTOR: what may take a postfix mark, and what may take a script.
_SCRIPTED, _ATOM = FACTOR + 1, FACTOR + 2
_NOTHING = r"\left.\right."
_SCRIPT_ORDER = {SUB: 0, PRIME: 1, SUP: 2}

# Some LaTeX, and the level of its loosest operator.
_Text = tuple[str, int]


def to_latex(tree: Node) -> str:
    """The canonical LaTeX of a tree."""
    if tree.is_empty:
        return ""
    text = _whole(tree)
    return text.removeprefix(_NOTHING + " ") if text.startswith(_NOTHING + " =") else text


def _whole(node: Node) -> str:
    """A node that has a line, or an argument, to itself."""
    if node.kind is FUNCTION and not node.children and INFIX.get(node.label, 0) >= UNION:
        return node.label
    return _within(node, COMMA - 1)


def _within(node: Node, level: int) -> str:
    """A node as an operand that must bind at least as tightly as `level`."""
    text, binding = _write(node)
    return text if binding >= level else _bracketed(node, text)


def _bracketed(node: Node, text: str) -> str:
    # Round brackets would make a list a tuple, and `a; b` an interval.
    return rf"\left.{text}\right." if node.head in (LIST, ";") else f"({text})"


def _join(*parts: str) -> str:
    """Concatenate, with a space only where letters would run together."""
    text = ""
    for part in parts:
        text += " " + part if text[-1:].isalpha() and part[:1].isalpha() else part
    return text


def _write(node: Node) -> _Text:
    if not node.children:
        return _leaf(node)
    label = node.label
    if label in _WRITERS:
        return _WRITERS[label](node)
    if GAP in label:
        return _fence(node)
    if label in ACCENTS:
        return f"{label}{{{_within(node.children[0], COMMA - 1)}}}", _ATOM
    if label in INFIX:
        return _infix(node)
    operands, limits = _split_limits(node.children)
    name = _name(label) + limits
    if label in QUANTIFIERS:
        binder, level = _write(operands[0])
        if level < _SCRIPTED or nucleus(operands[0]).children:
            binder = _bracketed(operands[0], binder)
        return _join(name, binder) + "".join(f" : {_whole(body)}" for body in operands[1:]), GIVEN
    if label in INTEGRALS:
        return _integral(name, operands)
    if label in BIG or (label in EXTREMA and any(child.head == UNDER for child in node.children)):
        body = _within(operands[0], DIVISION)
        # These would be read as `\limsup`, and as the arguments of `\max\{a, b\}`.
        joins = body.startswith((r"\sup", r"\inf(", r"\inf_", r"\inf^") if label == "lim" else r"\left\{")
        joins = (joins and (label == "lim" or label in EXTREMA)) or body.startswith("{}")
        return _join(name, f"({body})" if joins else body), ADDITION
    if label in PREFIX or label == DIFFERENTIAL:
        core = nucleus(operands[0].children[0] if operands[0].head == APPLY else operands[0])
        text = _write(operands[0])[0]
        return _join(name, text if core.kind is VARIABLE else _bracketed(operands[0], text)), FACTOR
    return f"{name}({_listed(operands)})", _ATOM


def _name(label: str) -> str:
    if label in NAMES:
        return "\\" + label if label in TEX_NAMES else rf"\operatorname{{{label}}}"
    return label


def _leaf(node: Node) -> _Text:
    if node.is_empty:
        return _NOTHING, _ATOM
    if node.kind is TEXT:
        return rf"\text{{{escape(node.label)}}}", COMMA + 1 if is_clause(node) else _ATOM
    if node.kind is FUNCTION or (node.kind is OTHER and node.label in ("?", r"\prime")):
        return f"({_name(node.label)})", _ATOM
    return node.label, _ATOM


def _split_limits(children: Sequence[Node]) -> tuple[list[Node], str]:
    operands = [child for child in children if child.head not in (UNDER, OVER)]
    return operands, "".join(_limit(child) for child in children if child.head in (UNDER, OVER))


def _limit(node: Node) -> str:
    return f"{SUB if node.label == UNDER else SUP}{{{_whole(node.children[0])}}}"


def _listed(operands: Sequence[Node]) -> str:
    """Operands between commas, as all that some brackets hold."""
    if len(operands) == 1:
        only = operands[0]
        if only.head == r"\mid" and len(only.children) == 2 and not _mentions(only.children, r"\mid"):
            return r" \mid ".join(_whole(child) for child in only.children)
        return _whole(only) if only.head != LIST else _within(only, IFF)
    texts = [_write(operand) for operand in operands]
    # Beside a bare value, a relation would draw it into one of its sides.
    mixed = any(
        not IFF <= level <= EQUALITY and not is_clause(o)
        for o, (_, level) in zip(operands, texts, strict=True)
    )
    # An implication would take the operands before it as its premises.
    floor = EQUALITY + 1 if mixed else IMPLIES + 1
    return ", ".join(
        text if level >= floor or operand.kind is TEXT else _bracketed(operand, text)
        for operand, (text, level) in zip(operands, texts, strict=True)
    )


def _mentions(nodes: Sequence[Node], label: str) -> bool:
    return any(part.label == label for node in nodes for part in node.walk())


def _infix(node: Node) -> _Text:
    label, level = node.label, INFIX[node.label]
    if label == "." and len(node.children) == 2 and node.children[0].head in (LIST, ":"):
        variables = _write(node.children[0])[0]
        if variables.split()[0] in BINDERS:
            return f"{variables} . {_within(node.children[1], FACTOR)}", 0
    parts: list[str] = []
    limits = ""
    for child in node.children:
        if child.head in (UNDER, OVER):
            limits += _limit(child)
            continue
        chained = not parts and level in (RELATION, EQUALITY) and child.label != label
        text = _within(child, level if chained else level + 1)
        if (label == "." and text[0].isdigit()) or _would_regroup(node, child):
            text = f"({text})"
        parts += [label.replace("{", r"\,{") + limits, text] if parts else [text]
        limits = ""
    # The precedence of a bar or a wedge depends on its surroundings, so it is given one that forces brackets.
    return " ".join(parts), {r"\mid": COMMA - 1, r"\wedge": 0, r"\vee": 0, r"\&": 0, ".": 0}.get(label, level)


def _would_regroup(node: Node, operand: Node) -> bool:
    """Whether an operand's binding operator would change its precedence here, as in `a ≡ b → c`."""
    if node.label in CONDITIONALS:
        return operand.head in (r"\equiv", ":")
    if node.label in VALUE_SIGNS:
        return operand.head == "="
    if node.label == r"\mid":
        return operand.head == r"\sim"
    if node.label != ":":
        return False
    if all(any(map(is_bold, side.walk())) for side in node.children):  # it could be read as a contraction
        return RELATION <= INFIX.get(operand.head, FACTOR) <= TIMES
    return operand.head == "=" and len(node.children) > 2


def _sum(node: Node) -> _Text:
    parts: list[str] = []
    for position, term in enumerate(node.children, 1):
        sign, value = (f"{term.label} ", term.children[0]) if term.head in SIGNS else ("", term)
        text = _term(value)
        if _would_capture(value, node.children[position:]):
            text = f"({text})"
        parts.append((sign or ("+ " if parts or len(node.children) == 1 else "")) + text)
    text = " ".join(parts)
    return f"+({text})" if len(parts) == 1 and node.children[0].head in SIGNS else text, ADDITION


def _would_capture(term: Node, later: Sequence[Node]) -> bool:
    """Whether a big operator that ends a term would reach over later ones, which use its variable."""
    while term.children and later:
        if term.label in BIG or term.label in EXTREMA:
            limits = (limit.children[0] for limit in term.children if limit.head == UNDER)
            variables = {variable for limit in limits for variable in bound_variables(limit)}
            if variables and any(uses(other, variables) for other in later):
                return True
        elif term.label != PRODUCT:
            break
        term = term.children[-1 if term.label == PRODUCT else 0]
    return False


def _signed(node: Node) -> _Text:
    return f"{node.label} {_term(node.children[0])}", ADDITION


def _term(node: Node) -> str:
    return _within(node, ADDITION + 1 if node.head in SIGNS else ADDITION)


def _product(node: Node) -> _Text:
    text, level = "", DIVISION
    previous: Node | None = None
    for position, factor in enumerate(node.children, 1):
        part, binding = _write(factor)
        if binding == ADDITION and position == len(node.children) and factor.head not in SIGNS:
            level = ADDITION  # a big operator may end a product
        elif binding < FACTOR:
            part = _bracketed(factor, part)
        if previous is not None and _would_bind(previous, factor, text, part):
            text += r" \cdot "
        text, previous = _join(text, part), factor
    return text, level


def _would_bind(left: Node, right: Node, left_text: str, right_text: str) -> bool:
    """Whether two factors, side by side, would be read as something other than their product."""
    if right_text[0].isdigit() or right_text[0] in "{[" or is_derivative_operator(left):
        return True
    if nucleus(left).label in (r"\langle…|", r"\langle….", RESTRICTION, r"\mathbb{E}") or right.head == "|….":
        return True
    if right_text.startswith(r"\left["):
        return True
    if right_text.startswith(r"\left\{") and (left.children or takes_braces(left)):
        return True
    if (
        right.head in SMALL_FORMS
        or DOTS in (left.label, right.label)
        or is_word(left)
        or is_word(right)
        or any(map(is_bare_quantifier, left.walk()))
    ):
        return True
    core = nucleus(left)
    if (core.kind is TEXT and is_operator_name(core.label)) or (core.label in BIG_FORMS and core is not left):
        return True
    while right.children and right.label in ("!", "!!"):
        right = right.children[0]
    if right.label == FRACTION and is_mixed_number(left, right):
        return True
    return right_text[0] == "(" and not re.fullmatch(r"[0-9.]+", left_text)


def _script(node: Node) -> _Text:
    label, base = node.label, node.children[0]
    text, level = _write(base)
    if base.head in _SCRIPT_ORDER:
        in_order = _SCRIPT_ORDER[base.head] < _SCRIPT_ORDER[label] or base.head == label == PRIME
        # `[F]_a^b` would be read as an evaluation between limits.
        in_order = in_order and not (label == SUP and nucleus(base).head == SQUARE)
        text = text if in_order else f"{{{text}}}"
    elif (
        level < _ATOM
        or (label != SUB and square_group(base))
        or (base.head, node.children[-1].head) == (SQUARE, "=")
    ):
        text = _bracketed(base, text)
    elif base.head == APPLY and not is_call(base.children[0], _content(base), powered=True):
        text = f"({text})"
    return text + (PRIME if label == PRIME else f"{label}{{{_whole(node.children[1])}}}"), _SCRIPTED


def _content(call: Node) -> Node:
    return call.children[1] if len(call.children) == 2 else Node(FUNCTION, TUPLE, call.children[1:])


def _prescript(node: Node) -> _Text:
    base, script = node.children
    scripts = f"{SUB if node.label == PRESUB else SUP}{{{_whole(script)}}}"
    if node.label == PRESUP and base.head == PRESUB:
        base, lower = base.children
        scripts += f"_{{{_whole(lower)}}}"
    text = _write(base)[0]
    plain = not base.children and not is_clause(base)
    return "{}" + scripts + (text if plain else _bracketed(base, text)), _ATOM


def _apply(node: Node) -> _Text:
    head, *operands = node.children
    text = _within(head, _SCRIPTED)
    if nucleus(head).label in BIG_FORMS and any(map(has_range, head.walk())):
        text = rf"\left.{text}\right."
    if node.label == INDEX:
        return rf"{text}\left[{_listed(operands)}\right]", _ATOM
    if head.kind is OTHER and (not is_call(head, _content(node)) or _needs_groups(head, operands)):
        return head.label + "".join(f"{{{_whole(operand)}}}" for operand in operands), FACTOR
    if head.kind is FUNCTION and not nucleus(head).children and text[0] == "(":
        text = rf"\left.{text}\right."
    return f"{text}({_listed(operands)})", _ATOM


def _needs_groups(head: Node, operands: list[Node]) -> bool:
    """Whether an unknown command has arguments that would be read differently in round brackets."""
    is_unknown = head.label[1:].isalpha() and head.label not in SYMBOLS and head.label not in MACROS
    labels = {operand.label for operand in operands}
    return is_unknown and "" not in labels and not labels.isdisjoint((LIST, ";"))


def _fence(node: Node) -> _Text:
    opening, close = node.label.split(GAP)
    inside = _listed(node.children)
    if opening == r"\{" and (":" in inside or r"\vdots" in inside) and r"\mid" not in node.children[0].head:
        inside = ", ".join(_bracketed(child, _write(child)[0]) for child in node.children)
    if node.label == TUPLE:
        return f"({inside})", _ATOM
    return _join(r"\left" + opening, inside, r"\right" + close), _ATOM


def _integral(name: str, operands: list[Node]) -> _Text:
    body, *differentials = operands
    text, level = _write(body)
    if (
        level < DIVISION
        or text.startswith("{}")
        or any(is_letter(part, "d") or part.label in INTEGRALS for part in body.walk())
    ):
        text = _bracketed(body, text)
    text = _join(name, text) + "".join(rf"\,{_write(one)[0]}" for one in differentials)
    # With no differential to end it, an integral would reach for one further along.
    return text, ADDITION if differentials else UNION


def _table(node: Node) -> _Text:
    name = "pmatrix" if node.label == MATRIX else "cases"
    # A list alone in a row could be read as a case and its condition.
    rows = r" \\ ".join(
        _within(row.children[0], IFF)
        if len(row.children) == 1 and row.children[0].head in (LIST, ";")
        else " & ".join(map(_whole, row.children))
        for row in node.children
    )
    return rf"\begin{{{name}}} {rows} \end{{{name}}}", _ATOM


def _command(node: Node) -> _Text:
    operands = node.children[::-1] if node.label.endswith("set") else node.children
    texts = [_within(operand, COMMA - 1) for operand in operands]
    return node.label + "".join(f"{{{text}}}" for text in texts), _ATOM


def _root(node: Node) -> _Text:
    degree = "".join(f"[{{{_whole(child)}}}]" for child in node.children[1:])
    return rf"\sqrt{degree}{{{_whole(node.children[0])}}}", _ATOM


def _factorial(node: Node) -> _Text:
    operand = node.children[0]
    text = _within(operand, _SCRIPTED)
    return (f"({text})" if text.endswith("!") else text) + node.label, _ATOM


_WRITERS = {
    SUM: _sum,
    PRODUCT: _product,
    ROOT: _root,
    LIST: lambda node: (_listed(node.children), COMMA),
    **dict.fromkeys(SIGNS - {SUM}, _signed),
    **dict.fromkeys([SUB, SUP, PRIME], _script),
    **dict.fromkeys([PRESUB, PRESUP], _prescript),
    **dict.fromkeys([APPLY, INDEX], _apply),
    **dict.fromkeys([MATRIX, CASES], _table),
    **dict.fromkeys([FRACTION, r"\binom", r"\overset", r"\underset"], _command),
    **dict.fromkeys(["!", "!!"], _factorial),
}
