"""Make queries with wildcards from real formulas."""

from forte import parse
from forte.encoders.optree import Kind, Node, to_latex
from forte.encoders.optree.notation import NAMES


def with_wildcards(latex, draw):
    """The formula, or a part of it, with wildcards for some subtrees or functions; None if too small."""
    parts = [node for node in parse(latex).tree.walk() if 3 <= len(list(node.walk())) <= 30]
    parts = [node for node in parts if node.head not in ("under", "over", "row", "d")]
    if not parts:
        return None
    tree = parts[0] if draw.random() < 0.5 else draw.choice(parts)
    below = [
        node for node in list(tree.walk())[1:] if node.label and node.head not in ("under", "over", "row")
    ]
    chosen = draw.sample(below, min(len(below), draw.randint(1, 4)))
    names = {node: Node(Kind.OTHER, rf"\qvar{{{name}}}") for node, name in zip(chosen, "abcd", strict=False)}

    def replace(node):
        if node not in names:
            return node._replace(children=tuple(map(replace, node.children)))
        is_call = node.head in NAMES and len(node.children) == 1
        return Node(Kind.FUNCTION, "apply", (names[node], *node.children)) if is_call else names[node]

    query = to_latex(replace(tree))
    return query if r"\qvar" in query and not parse(query).tree.is_wildcard else None
