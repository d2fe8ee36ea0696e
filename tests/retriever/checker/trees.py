"""Put values into a tree, and compare two trees."""

from itertools import combinations, islice

from forte import parse
from forte.encoders.optree import Kind, Node, to_latex
from forte.encoders.optree.notation import COMMUTATIVE, INFIX, NAMES

PRODUCT = r"\cdot"
ASSOCIATIVE = {
    "+",
    PRODUCT,
    ",",
    ";",
    "*",
    *r"\times \cup \cap \sqcup \oplus \otimes \circ \wedge \vee".split(),
}
FIXED_NAMES = {"O", "o", r"\zeta", r"\Gamma"}
ACTING = {r"\angle", r"\triangle", r"\nabla", r"\partial"}
MOST_SUBSETS = 2000


def operator(label, children):
    return Node(Kind.FUNCTION, label, tuple(children))


def filled(node, renaming, values, bracketed=()):
    """The tree with new letters, and with the values of its wildcards, of which some may be in brackets."""
    if node in renaming:
        return renaming[node]
    if node.is_wildcard:
        return values.get(node.label, node)
    children = []
    for child in node.children:
        new = filled(child, renaming, values, bracketed)
        has_commas = "…" in node.label or node.label in ("apply", "index", *NAMES)
        joins = new.head == ("," if has_commas else node.label if node.label in ASSOCIATIVE else None)
        children += new.children if child.is_wildcard and joins and child.label not in bracketed else [new]
    return node._replace(children=tuple(children))


def is_one_to_one(tree, renaming):
    letters = {node for node in tree.walk() if node.kind is Kind.VARIABLE}
    return len({renaming.get(letter, letter) for letter in letters}) == len(letters)


def constants(tree):
    """The letters that are plainly constants or fixed names here."""
    found = set()
    for node in tree.walk():
        labels = [child.label for child in node.children]
        if node.head == PRODUCT and "2" in labels and r"\pi" in labels:
            found.add(r"\pi")
        elif node.head == "apply" and labels[0] in FIXED_NAMES and len(labels) == 2:
            found.add(labels[0])
        elif node.head == "^" and labels[0] == "e" and node.children[1].head in (PRODUCT, "-", r"\frac"):
            factors = {factor.label for factor in node.children[1].children}
            found |= {"e"} | ({"i", r"\pi"} if {"i", r"\pi"} <= factors else set())
    return found


def base(node):
    while node.head in ("_", "^", "'"):
        node = node.children[0]
    return node


def _is_transposed(node):
    return node.head == "^" and node.children[1].label in ("T", r"\dagger") and not base(node).children


def _kept(node, is_subscript):
    """Those operands of a commutative operator whose order plainly matters."""
    operands = node.children
    if node.label == r"\times":
        return [one for one in operands if base(one).label.startswith((r"\vec", r"\mathbf", r"\nabla"))]
    if node.label == r"\wedge":
        return [one for one in operands if one.head == PRODUCT and one.children[0].label == "d"]
    if node.label != PRODUCT:
        return []
    if is_subscript or any(one.label in ACTING and not one.children for one in operands):
        return [one for one in operands if one.kind is not Kind.NUMBER]
    if any(map(_is_transposed, operands)):
        return [one for one in operands if _is_transposed(one) or base(one).label in [*"ABCDHMPQRSUVWXYZ"]]
    return []


def form(node, orders=None, is_subscript=False):
    """A value that is equal for equal trees. With no `orders`, all commutative operands are in any order.

    Otherwise, `orders` has the orderless form of each operator whose order the formula itself contrasts.
    """
    below = [form(child, orders, node.label == "_" and at == 1) for at, child in enumerate(node.children)]
    label = node.label.lstrip("\\") if node.kind is Kind.OTHER and len(node.label) > 2 else node.label
    if node.label not in COMMUTATIVE:
        return label, tuple(below), ()
    if orders is None:
        return label, tuple(sorted(below)), ()
    kept = node.children if orders and form(node) in orders else _kept(node, is_subscript)
    in_order = [one for one, child in zip(below, node.children, strict=True) if child in kept]
    return label, tuple(sorted(below)), tuple(in_order)


def contrasts(tree):
    """The products and the like that a formula writes in two orders. A sum counts if it is a side."""
    seen, sides = {}, [side for node in tree.walk() if node.head == "=" for side in node.children]
    for node in tree.walk():
        if node.head in COMMUTATIVE and (node.label != "+" or node in sides):
            seen.setdefault(frozenset(node.children), {}).setdefault(form(node), set()).add(node.children)
    return {key for forms in seen.values() for key, orders in forms.items() if len(orders) > 1}


def same(one, other, orders, from_text=False):
    """Values come `from_text`, so they are read in their place: `n(?a)` is a call, and `n(n+1)` a product."""
    if form(one, orders) == form(other, orders):
        return True
    if not from_text:
        return False
    return same(_as_products(one), _as_products(other), orders) or same(_reread(one), _reread(other), orders)


def _reread(tree):
    return parse(to_latex(tree)).tree


def _as_products(node):
    children = [_as_products(child) for child in node.children]
    if node.head == PRODUCT or (node.head == "apply" and len(children) == 2 and children[1].head == "+"):
        factors = [
            one for child in children for one in (child.children if child.head == PRODUCT else [child])
        ]
        return operator(PRODUCT, factors)
    return node._replace(children=tuple(children))


def differ_in_order(one, other):
    """Whether the two are the same but for an order that matters."""
    return form(one) == form(other) and not same(one, other, contrasts(one) | contrasts(other))


def holds(whole, part, orders):
    """Whether `part` is a subtree of `whole`, or some of the operands of a commutative operator there."""
    wanted = {form(child) for child in part.children}
    for node in whole.walk():
        if node.label == part.label and same(node, part, orders):
            return True
        if node.label == part.head and node.label in COMMUTATIVE:
            operands = [child for child in node.children if form(child) in wanted]
            subsets = islice(combinations(operands, len(part.children)), MOST_SUBSETS)
            if any(same(operator(node.label, subset), part, orders) for subset in subsets):
                return True
    return False


def marked_parts(tree, spans):
    """Each subtree, perhaps less some operands of its root, whose symbols are just those that are marked."""

    def is_marked(node):
        return any(start < node.end and node.start < end for start, end in spans)

    def symbols(node):
        return [leaf for leaf in node.walk() if not leaf.children and leaf.start < leaf.end]

    marked, parts = [id(leaf) for leaf in symbols(tree) if is_marked(leaf)], []
    for node in tree.walk():
        choices = [node]
        if node.head in COMMUTATIVE or node.head in INFIX:  # An operand that is not written has no mark.
            operands = [child for child in node.children if any(map(is_marked, symbols(child)))]
            with_empty = [
                child for child in node.children if child.is_empty or any(map(is_marked, symbols(child)))
            ]
            choices += [
                node._replace(children=tuple(kept))
                for kept in (operands, with_empty)
                if len(kept) > (node.label != "+")
            ]
        parts += dict.fromkeys(part for part in choices if [id(leaf) for leaf in symbols(part)] == marked)
    return parts


def less_unmarked_signs(node, spans):
    children = tuple(less_unmarked_signs(child, spans) for child in node.children)
    if node.head == "-" and not any(start <= node.start < end for start, end in spans):
        return children[0]
    return node._replace(children=children)
