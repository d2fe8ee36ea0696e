"""Texts that make a pattern work hard: a start that reaches one of its repeats, and a part to repeat."""

from re import _constants as op
from re import _parser

from .backtracking import LONGEST_RUN, ONE_CHARACTER, REPEATS, is_run, matcher

_COMMON = "aA0 \n\\.-_é"


def attacks(pattern):
    """Pairs of a start and a part to repeat after it."""
    tree = _parser.parse(pattern.pattern, pattern.flags)
    walk = _Walk(pattern.flags, list(_character_nodes(tree)))
    walk.sequence(tree, "", [])
    return [(start, part) for start, part in walk.found if part]


def _character_nodes(value):
    if isinstance(value, tuple) and value and any(value[0] is kind for kind in ONE_CHARACTER):
        yield value
    elif isinstance(value, tuple | list | _parser.SubPattern):
        for part in value:
            yield from _character_nodes(part)


def _named(node):
    kind, value = node
    if kind is op.IN:
        return "".join(map(_named, value))
    return chr(value[0]) if kind is op.RANGE else chr(value) if kind in (op.LITERAL, op.NOT_LITERAL) else ""


class _Walk:
    def __init__(self, flags, nodes):
        self.found = {}
        self._flags, self._groups = flags, {}
        # Characters that no class of the pattern tells apart are as good as one another.
        classes = [matcher([node], flags) for node in nodes if node[0] is not op.LITERAL]
        named = "".join(_named(node) for node in nodes)
        kinds = {}
        for one in dict.fromkeys(_COMMON + named):
            is_sign = one in named and one.isascii() and not one.isalnum()
            kinds.setdefault((is_sign and one, *(bool(match(one)) for match in classes)), one)
        self._alphabet = list(kinds.values())

    def sequence(self, nodes, before, repeats):
        """Some texts that the nodes match, the plainest first.

        `before` is a text that leads to them, and `repeats` are the places in it where a repeat starts.
        """
        texts, repeats = [""], list(repeats)
        for kind, value in nodes:
            first, *others = self._node(kind, value, before + texts[0], repeats)
            texts = [text + first for text in texts] + [texts[0] + other for other in others]
        return list(dict.fromkeys(texts))

    def _node(self, kind, value, before, repeats):
        if kind in ONE_CHARACTER:
            return self._members((kind, value))[:1]
        if kind is op.BRANCH:
            return [text for branch in value[1] for text in self.sequence(branch, before, repeats)][:8]
        if kind is op.SUBPATTERN:
            self._groups[value[0]] = self.sequence(value[3], before, repeats)
            return self._groups[value[0]]
        if kind is op.ATOMIC_GROUP:
            return self.sequence(value, before, repeats)
        if kind is op.GROUPREF:
            return self._groups[value][:1]
        if kind in (op.ASSERT, op.ASSERT_NOT):
            texts = self.sequence(value[1], before, repeats)
            return texts[:1] if kind is op.ASSERT and value[0] < 0 and not before else [""]
        return self._repeat(*value, before, repeats) if kind in REPEATS else [""]

    def _members(self, node):
        if node[0] is op.LITERAL:
            return [chr(node[1])]
        return list(filter(matcher([node], self._flags), self._alphabet)) or ["a"]

    def _repeat(self, least, most, body, before, repeats):
        parts = self._members(body[0]) if is_run(body) else self.sequence(body, before, repeats)
        if most is op.MAXREPEAT or (most > LONGEST_RUN and not is_run(body)):
            self.found |= dict.fromkeys((before, part) for part in parts)
            # All that leads here may come again, as a new match or as more of an earlier repeat.
            for start in (0, *repeats[-2:]):
                self.found |= dict.fromkeys((before[:start], before[start:] + end) for end in ("", parts[0]))
            repeats.append(len(before))
        return [parts[0] * least, *(part * max(least, 1) for part in parts[: 1 if is_run(body) else 4])]
