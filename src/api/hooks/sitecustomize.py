"""Loaded into a Python server while its API's responses are being learnt. It reports how the server reads marked JSON."""

import importlib.machinery
import importlib.util
import json
import os
import re
import sys

MARKED = re.compile(r"[\[{]\r\t\r\t([ \t]+)\r")
DEEPEST = 12
# Valid as a text, and as a date.
TEXT = "2020-01-02"

log = os.open(os.environ["MCP_CROSSCHECK_READS"], os.O_WRONLY | os.O_APPEND)
real_loads = json.loads


class Watched(dict):
    """An object of the body."""

    def __init__(self, mark, path, fields=()):
        super().__init__(fields)
        self._mark, self._path = mark, path

    def _report(self, use, *keys):
        line = json.dumps({"id": self._mark["id"], "path": [*self._path, *keys], "use": use})
        os.write(log, f"{line}\n".encode())

    def __contains__(self, key):
        if not isinstance(key, str):
            return False
        self._report("read", key)
        absent = self._mark.get("absent")
        # A tree, such as `children` in `children`, has no end.
        is_deep = len(self._path) >= DEEPEST or self._path.count(key) > 1
        if not super().__contains__(key) and absent is not None and key not in absent and not is_deep:
            self[key] = Placeholder(self._mark, [*self._path, key])
        return super().__contains__(key)

    def __getitem__(self, key):
        if key in self:
            return super().__getitem__(key)
        raise KeyError(key)

    def get(self, key, default=None):
        if key not in self:
            return default
        value = super().__getitem__(key)
        # The default shows the type, as in `.get("items", [])`.
        use = {list: "array", dict: "object", int: "number", float: "number"}.get(type(default))
        if use and isinstance(value, Placeholder):
            self._report(use, key)
        return value

    def __reduce__(self):
        return dict, (dict(self),)


class Placeholder(Watched):
    """A value of no type yet, which plays along with whatever is done to it."""

    def _using(self, use, value):
        self._report(use)
        return value

    def _item(self):
        return Placeholder(self._mark, [*self._path, "*"])

    def __getitem__(self, key):
        if isinstance(key, slice):
            return self._using("sized", self)
        return self._using("array", self._item()) if isinstance(key, int) else super().__getitem__(key)

    def __iter__(self):
        return self._using("array", iter([self._item()]))

    def __getattr__(self, name):
        if not name.startswith("_") and hasattr(str, name):
            return self._using("string", getattr(TEXT, name))
        if name in ("append", "extend", "sort", "reverse"):
            return self._using("array", getattr([self._item()], name))
        raise AttributeError(name)

    def __format__(self, spec):
        use = "fraction" if spec.endswith(("f", "e", "g", "%")) else "number" if spec.endswith((",", "d")) else None
        return format(self._using(use, 1) if use else TEXT, spec)

    def __str__(self):
        return TEXT

    def __len__(self):
        return self._using("sized", 1)

    def __bool__(self):
        return True

    def __hash__(self):
        return id(self)

    def __add__(self, other):
        return self._using({str: "string", list: "array"}.get(type(other), "number"), other)

    __radd__ = __add__


def as_number(name):
    return lambda self, *others: getattr(self._using("number", 1 if name in ("__int__", "__index__") else 1.0), name)(
        *(1 if isinstance(other, Placeholder) else other for other in others)
    )


for operator in "int index float round abs neg sub rsub mul rmul truediv rtruediv floordiv mod lt le gt ge".split():
    setattr(Placeholder, f"__{operator}__", as_number(f"__{operator}__"))


def watched(value, mark, path):
    if isinstance(value, list):
        return [watched(item, mark, [*path, "*"]) for item in value]
    if not isinstance(value, dict):
        return value
    if not value and "absent" in mark:
        return Placeholder(mark, path)
    return Watched(mark, path, {key: watched(inner, mark, [*path, key]) for key, inner in value.items()})


def loads(text, **options):
    value = real_loads(text, **options)
    found = MARKED.match(text if isinstance(text, str) else bytes(text).decode("latin-1"))
    if not found:
        return value
    bits = found[1].replace(" ", "0").replace("\t", "1")
    mark = real_loads(int(bits, 2).to_bytes(len(bits) // 8, "big"))
    Watched(mark, [])._report("read")
    return watched(value, mark, [])


json.loads = loads

# Python loads only the first module of this name, so we load the one that ours hides.
sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if hidden:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
