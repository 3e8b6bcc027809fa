"""Runs as every Python process of an instrumented launch starts.

It answers the gate's questions on a socket in this folder, as one line of JSON each. See ../probe.ts.
"""
import importlib
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))
# sys.monitoring reserves no meaning for this id, so a debugger or coverage.py can run beside us.
TOOL = 4
ran = []


def on_line(code, line):
    ran.append((code.co_filename, code.co_firstlineno, line))
    # Each line reports once, until `take` asks again.
    return sys.monitoring.DISABLE


def hello(_):
    """The server has started, so what it starts should not see the probe any more."""
    rest = [part for part in os.environ.pop("PYTHONPATH", "").split(os.pathsep) if part != FOLDER]
    if any(rest):
        os.environ["PYTHONPATH"] = os.pathsep.join(rest)
    if not hasattr(sys, "monitoring"):
        return {"language": "python", "tooOld": "%d.%d" % sys.version_info[:2]}
    main = sys.modules["__main__"]
    entry = os.path.realpath(getattr(main, "__file__", "."))
    if main.__spec__:
        return {"language": "python", "entry": entry, "package": top_package(main.__spec__.name)}
    # An installed command is a few lines that import the server's `main` and call it.
    is_command = os.path.basename(os.path.dirname(entry)) == "bin" and not entry.endswith(".py")
    imported = [value for name, value in vars(main).items() if not name.startswith("__")] if is_command else []
    modules = [getattr(value, "__module__", "") or "" for value in imported if callable(value)]
    return {"language": "python", "entry": entry, "package": top_package(modules[-1]) if modules else None}


def top_package(name):
    """The folder of the package that holds a module, or the file of a module that is in none."""
    module = sys.modules.get(name.partition(".")[0])
    found = [*getattr(module, "__path__", []), getattr(module, "__file__", None)][0]
    return found and os.path.realpath(found)


def is_within(file, folder):
    below = file[len(folder):].split(os.sep)
    return (file == folder or file.startswith(folder + os.sep)) and not {"site-packages", "dist-packages"} & set(below)


real_paths = {}


def take(folders):
    """By file, the lines that have run in these folders since the last time, each with its function's first line."""
    taken = ran[:]
    del ran[: len(taken)]
    lines = {}
    for name, first, line in taken:
        if name not in real_paths:
            is_library = name.startswith("<") or is_within(name, os.path.dirname(os.__file__))
            real_paths[name] = "" if is_library else os.path.realpath(name)
        lines.setdefault(real_paths[name], []).append([first, line])
    sys.monitoring.restart_events()
    return [{"file": file, "lines": found} for file, found in lines.items() if any(is_within(file, one) for one in folders)]


def read(file):
    if not os.path.isfile(file):
        return None
    with open(file, encoding="utf-8", errors="replace") as opened:
        return opened.read()


def outline(file):
    import runpy

    return runpy.run_path(os.path.join(FOLDER, "outline.py"))["outline"](file)


def serve(listener):
    import json

    answers = {"hello": hello, "take": take, "read": read, "outline": outline}
    connection, _ = listener.accept()
    for line in connection.makefile("rb"):
        try:
            question, argument = json.loads(line)
            reply = {"answer": answers[question](argument)}
        except Exception as error:
            reply = {"error": repr(error)}
        connection.sendall(json.dumps(reply).encode() + b"\n")


def start():
    import socket
    import threading

    # A socket's path may have only 108 bytes, so the folder is named by a descriptor.
    path = f"/proc/self/fd/{os.open(FOLDER, os.O_RDONLY)}/{os.getpid()}"
    # A launcher may replace itself with the server, which then has the same pid.
    if os.path.exists(path):
        os.remove(path)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    listener.listen()
    threading.Thread(target=serve, args=(listener,), daemon=True).start()
    if hasattr(sys, "monitoring"):
        sys.monitoring.use_tool_id(TOOL, "mcp-crosscheck")
        sys.monitoring.register_callback(TOOL, sys.monitoring.events.LINE, on_line)
        sys.monitoring.set_events(TOOL, sys.monitoring.events.LINE)


def run_hidden_sitecustomize():
    """This file stands in front of any other of its name, which must still run."""
    sys.path[:] = [part for part in sys.path if part != FOLDER]
    ours = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ModuleNotFoundError:
        pass
    finally:
        # Keeps this module alive, whichever one has the name.
        sys.modules["_crosscheck_probe"] = ours
        sys.modules.setdefault("sitecustomize", ours)


run_hidden_sitecustomize()
start()
