"""Every regular expression of the package, with the way in which it is applied."""

import ast
import re
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import forte

ROOT = Path(forte.__file__).parent
# The place of the flags among the arguments of each function of `re`.
_FLAGS = {"compile": 1, "split": 3, "sub": 4, "subn": 4}
_FLAGS |= dict.fromkeys(["match", "fullmatch", "search", "findall", "finditer"], 2)
_CALL = re.compile(rf"\bre\.(?:{'|'.join(_FLAGS)})\(")


class Use(NamedTuple):
    place: str
    pattern: re.Pattern | None  # None if it cannot be told from the source
    method: str  # `match`, `fullmatch`, or `finditer` for all that go through the text


def uses():
    folders = [path.parent for path in ROOT.glob("*/__init__.py") if path.parent.name != "tests"]
    paths = sorted([*ROOT.glob("*.py"), *(path for folder in folders for path in folder.rglob("*.py"))])
    sources = {path: path.read_text(encoding="utf-8") for path in paths}
    package = "".join(sources.values())
    for path, source in sources.items():
        if _CALL.search(source):
            name = ".".join(["forte", *path.relative_to(ROOT).with_suffix("").parts])
            module = import_module(name.removesuffix(".__init__"))
            yield from uses_in(source, vars(module), path.relative_to(ROOT).as_posix(), package)


def uses_in(source, names, file, package):
    """Those of one module, whose global variables are `names`. `package` is the source of all modules."""
    tree = ast.parse(source)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    attributes = defaultdict(set)  # what is asked of each variable
    for node, parent in parents.items():
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            user = parents[parent] if isinstance(parent, ast.IfExp) else parent
            attributes[node.id].add(getattr(user, "attr", ""))
    for node, parent in parents.items():
        function = getattr(node, "func", None)
        if getattr(getattr(function, "value", None), "id", "") != "re" or function.attr not in _FLAGS:
            continue
        methods = {function.attr}
        if function.attr == "compile" and isinstance(parent, ast.Assign):
            name = getattr(parent.targets[0], "id", "")
            elsewhere = re.findall(rf"{name}(?<!\w{name})\.(\w+)", package) if name[:1].isupper() else ()
            methods = {*attributes[name], *elsewhere} - {"pattern"} or methods
        flags = [*node.args[_FLAGS[function.attr] :], *(k.value for k in node.keywords if k.arg == "flags")]
        scope = _Scope(node, parents, names)
        for text in scope.values(node.args[0]) or [None]:
            text = text.decode("latin-1") if isinstance(text, bytes) else text
            pattern = None if text is None else re.compile(text, *(scope.values(one)[0] for one in flags))
            for method in {one if one in ("match", "fullmatch") else "finditer" for one in methods}:
                yield Use(f"{file}:{node.lineno}", pattern, method)


class _Scope:
    """Works out the values that an expression may have at one place of a module."""

    def __init__(self, node, parents, names):
        self._names, self._around = names, []
        while node := parents.get(node):
            self._around.append(node)

    def values(self, node):
        try:
            return [eval(ast.unparse(node), dict(self._names))]
        except AttributeError:  # A local variable has the name of a built-in function.
            return []
        except NameError as error:
            bindings = self._bindings(error.name)
        if not bindings and isinstance(node, ast.JoinedStr):  # A part that comes from the input is a literal.
            parts = [part if isinstance(part, ast.Constant) else part.value for part in node.values]
            return ["".join(str((self.values(part) or ["x"])[0]) for part in parts)]
        if isinstance(node, ast.IfExp):
            return self.values(node.body) + self.values(node.orelse)
        found, names = [], self._names
        for binding in bindings:
            self._names = names | binding
            found += self.values(node)
        self._names = names
        return found

    def _bindings(self, name):
        """The values that the nearest loop or assignment gives to a local variable."""
        for outer in self._around[:-1]:
            for node in ast.walk(outer):
                is_loop = isinstance(node, ast.For | ast.comprehension)
                target = node.target if is_loop else node.targets[0] if isinstance(node, ast.Assign) else None
                if target and name in {getattr(one, "id", "") for one in ast.walk(target)}:
                    around, self._around = self._around, []
                    values = self.values(node.iter if is_loop else node.value)
                    self._around = around
                    items = [item for value in values for item in value] if is_loop else values
                    return [_unpacked(target, item) for item in items]
        return []


def _unpacked(target, value):
    names = {}
    exec(f"{ast.unparse(target)} = value", {"value": value}, names)
    return names
