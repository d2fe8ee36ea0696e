"""A backtracking matcher that counts its steps. It tries what Python's `re` tries, in the same order."""

import re
from functools import cache
from re import _compiler, _parser
from re import _constants as op

ONE_CHARACTER = (op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN)
REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)
# A run of characters with an upper bound costs a constant. It is cut to this, so that short texts show that.
LONGEST_RUN = 4

_MOST_STEPS = 200_000


class TooManySteps(Exception):
    pass


class _Nodes(tuple):
    """Parsed nodes as the key of a cache."""

    def __hash__(self):
        return hash(repr(self))


@cache
def _compiled(nodes, flags):
    state = _parser.State()
    state.flags = flags
    return _compiler.compile(_parser.SubPattern(state, list(nodes)), flags).match


def matcher(nodes, flags):
    """`re`'s own `match` for some parsed nodes."""
    return _compiled(_Nodes(nodes), flags & ~re.VERBOSE)


def is_run(body):
    return len(body) == 1 and body[0][0] in ONE_CHARACTER


def _done(position):
    return position


class Machine:
    """Each node becomes a function from a position to where the whole match ends, or None."""

    def __init__(self, pattern, method, longest_run=LONGEST_RUN):
        self._method, self._longest_run = method, longest_run
        self._text, self._steps, self._groups = "", 0, {}
        end = (lambda at: at if at == len(self._text) else None) if method == "fullmatch" else _done
        self._match = self._sequence(_parser.parse(pattern.pattern, pattern.flags), pattern.flags, end)

    def run(self, text):
        """The number of steps, and the spans of the matches. `finditer` goes through the whole text."""
        self._text, self._steps = text, 0
        start, spans = 0, []
        while start <= (len(text) if self._method == "finditer" else 0):
            self._groups.clear()
            if (end := self._match(start)) is not None:
                spans.append((start, end))
            start = max(start + 1, end or 0)
        return self._steps, spans

    def _count(self, steps):
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise TooManySteps

    def _sequence(self, nodes, flags, then):
        nodes = list(nodes)
        while nodes:
            plain = []
            while nodes and nodes[-1][0] in (*ONE_CHARACTER, op.AT):
                plain.insert(0, nodes.pop())
            then = self._plain(plain, flags, then) if plain else self._node(*nodes.pop(), flags, then)
        return then

    def _plain(self, nodes, flags, then):
        match = matcher(nodes, flags)
        return lambda at: then(found.end()) if (found := match(self._text, at)) else None

    def _node(self, kind, value, flags, then):
        if kind in REPEATS:
            return (self._run if is_run(value[2]) else self._repeat)(kind, *value, flags, then)
        if kind is op.BRANCH:
            return self._branch([self._sequence(branch, flags, then) for branch in value[1]])
        if kind is op.SUBPATTERN:
            return self._group(value[0], value[3], (flags | value[1]) & ~value[2], then)
        if kind is op.ATOMIC_GROUP:
            return self._atomic(self._sequence(value, flags, _done), then)
        if kind in (op.ASSERT, op.ASSERT_NOT):
            back = value[1].getwidth()[0] if value[0] < 0 else 0
            inner, wanted = self._sequence(value[1], flags, _done), kind is op.ASSERT
            return lambda at: then(at) if (at >= back and inner(at - back) is not None) == wanted else None
        if kind is op.GROUPREF:
            return self._reference(value, then)
        if kind is op.GROUPREF_EXISTS:
            yes, no = (self._sequence(branch or (), flags, then) for branch in value[1:])
            return lambda at: (yes if value[0] in self._groups else no)(at)
        assert kind is op.FAILURE, kind
        return lambda at: None

    def _branch(self, branches):
        def match(at):
            for branch in branches:
                if (end := branch(at)) is not None:
                    return end
            return None

        return match

    def _atomic(self, inner, then):
        return lambda at: None if (end := inner(at)) is None else then(end)

    def _group(self, number, body, flags, then):
        def close(at):
            self._groups[number] = self._text[self._groups[-number] : at]
            return then(at)

        def match(at):
            self._groups[-number] = at
            return inner(at)

        inner = self._sequence(body, flags, close if number else then)
        return match if number else inner

    def _reference(self, number, then):
        def match(at):
            held = self._groups.get(number)
            return then(at + len(held)) if held is not None and self._text.startswith(held, at) else None

        return match

    def _run(self, kind, least, most, body, flags, then):
        if most is not op.MAXREPEAT:
            most = max(least, min(most, self._longest_run))
        longest = matcher([(op.MAX_REPEAT, (least, most, body))], flags)

        def match(at):
            if not (found := longest(self._text, at)):
                return None
            ends = range(at + least, found.end() + 1)
            if kind is not op.MIN_REPEAT:
                self._count(len(ends))
                ends = ends[::-1] if kind is op.MAX_REPEAT else ends[-1:]
            for position in ends:
                self._steps += 1
                if (end := then(position)) is not None:
                    return end
            self._count(0)
            return None

        return match

    def _repeat(self, kind, least, most, body, flags, then):
        if kind is op.POSSESSIVE_REPEAT:
            return self._atomic(self._repeat(op.MAX_REPEAT, least, most, body, flags, _done), then)
        turn = [0, -1]  # how many turns are done, and where the last began

        def attempt(following, at, done, start):
            outer, turn[:] = turn[:], (done, start)
            end = following(at)
            turn[:] = outer
            return end

        def again(at):
            self._count(1)
            done, start = turn
            if kind is op.MIN_REPEAT and done >= least and (end := then(at)) is not None:
                return end
            may_turn = done < least or (done < most and at != start)
            if may_turn and (end := attempt(inner, at, done + 1, at)) is not None:
                return end
            return then(at) if kind is op.MAX_REPEAT and done >= least else None

        inner = self._sequence(body, flags, again)
        return lambda at: attempt(again, at, 0, -1)
