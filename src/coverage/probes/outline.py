"""Reads one file of a Python server, inside that server, since only its own Python can be sure to parse it."""
import ast
import inspect
import os
import sys
import tokenize

SEARCHES = {"startswith", "endswith", "split", "rsplit", "partition", "rpartition", "find", "index", "replace", "count"}
MATCHES = {"compile", "match", "fullmatch", "search", "sub", "findall", "finditer", "split"}


def outline(file):
    try:
        with tokenize.open(file) as opened:
            tree = ast.parse(opened.read(), file)
    except (OSError, SyntaxError):
        # Code that was compiled from a text, or a file for another Python that this one never imports.
        return {"functions": [], "hints": [], "imports": []}
    docstrings = {node.lineno for node in ast.walk(tree) if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)}
    headers = {
        line
        for node in ast.walk(tree)
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        for line in range(min(one.lineno for one in [node, *node.decorator_list]), node.body[0].lineno)
    }
    functions = functions_in(compile(tree, file, "exec", dont_inherit=True), None, docstrings | headers)
    return {"functions": list(functions), "hints": list(hints_in(tree)), "imports": list(imports_in(tree, file))}


def functions_in(code, parent, left_out):
    """Outermost first. A module's or a class's own code is no function."""
    if code.co_flags & inspect.CO_OPTIMIZED:
        lines = sorted({line for _, _, line in code.co_lines() if line} - left_out)
        yield {"name": code.co_qualname, "first": code.co_firstlineno, "parent": parent, "lines": lines}
        parent = code.co_firstlineno
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from functions_in(constant, parent, left_out)


def imports_in(tree, file):
    """The files that it may import, also those that no call has needed yet."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names, roots = [alias.name for alias in node.names], sys.path
        elif isinstance(node, ast.ImportFrom):
            names = [node.module or "", *(f"{node.module or ''}.{alias.name}" for alias in node.names)]
            roots = [os.path.join(file, *[".."] * node.level)] if node.level else sys.path
        else:
            continue
        for base in (os.path.normpath(os.path.join(root, *name.split("."))) for root in roots for name in names):
            yield from (os.path.realpath(path) for path in (base + ".py", base + "/__init__.py") if os.path.isfile(path))


def hints_in(tree):
    constants = {
        target.id: node.value
        for node in tree.body
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value
        for target in getattr(node, "targets", None) or [node.target]
        if isinstance(target, ast.Name)
    }

    def resolved(node):
        return constants.get(node.id, node) if isinstance(node, ast.Name) else node

    def values_of(node):
        node = resolved(node)
        items = getattr(node, "elts", None) or getattr(node, "keys", None) or [node]
        return [item.value for item in items if isinstance(item, ast.Constant) and is_plain(item.value)]

    def hints(kind, tested, against):
        return ({"kind": kind, "value": value, **name_of(tested), "line": node.lineno} for value in values_of(against))

    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            for left, operator, right in zip([node.left, *node.comparators], node.ops, node.comparators):
                is_search = isinstance(operator, (ast.In, ast.NotIn))
                kind = "bound" if isinstance(operator, (ast.Lt, ast.LtE, ast.Gt, ast.GtE)) else "equals"
                yield from hints(kind, left, right)
                yield from hints("text" if is_search else kind, right, left)
        elif isinstance(node, ast.Match):
            for pattern in (one for case in node.cases for one in ast.walk(case.pattern) if isinstance(one, ast.MatchValue)):
                yield from hints("equals", node.subject, pattern.value)
        elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice) and node.slice.upper:
            yield from ({**hint, "ofLength": True} for hint in hints("bound", node.value, node.slice.upper))
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
            owner = resolved(node.func.value)
            if is_regex_call(node):
                yield from hints("pattern", node.args[-1], node.args[0])
            elif is_regex_call(owner):
                yield from hints("pattern", node.args[-1], owner.args[0])
            elif node.func.attr in SEARCHES:
                yield from hints("text", owner, node.args[0])


def is_plain(value):
    return type(value) in (str, int) or (type(value) is float and abs(value) < float("inf"))


def is_regex_call(node):
    called = getattr(node, "func", None)
    return isinstance(called, ast.Attribute) and getattr(called.value, "id", "") == "re" and called.attr in MATCHES and node.args


def name_of(node):
    """`status` for `status`, `task.status`, `task["status"]`, `task.get("status")` and `status.lower()`."""
    if isinstance(node, ast.Name):
        return {"name": node.id}
    if isinstance(node, ast.Attribute):
        return {"name": node.attr}
    if isinstance(node, ast.Subscript):
        key = getattr(node.slice, "value", None)
        return {"name": key} if isinstance(key, str) else name_of(node.value)
    if not isinstance(node, ast.Call):
        return {}
    if getattr(node.func, "id", "") == "len" and node.args:
        return {**name_of(node.args[0]), "ofLength": True}
    if getattr(node.func, "attr", "") == "get" and node.args and isinstance(getattr(node.args[0], "value", None), str):
        return {"name": node.args[0].value}
    return name_of(getattr(node.func, "value", None))
