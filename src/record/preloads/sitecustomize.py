"""Python loads this before a server that `record` replays. Its clocks gain on every reading, as on a busy machine."""

import importlib.machinery
import importlib.util
import json
import os
import sys
import time

GAIN_MS = json.loads(os.environ.get("CROSSCHECK_SURROUNDINGS", "{}")).get("gainMs", 0)


class Gaining:
    """An object and not a function, which would become a method where a class holds a clock."""

    def __init__(self, read, gain):
        self.read, self.gain, self.gained = read, gain, 0

    def __call__(self):
        self.gained += self.gain
        return self.read() + self.gained


# Timeouts run on the monotonic clock, and asyncio reads it all the time.
for name, gain_ms in (("time", GAIN_MS), ("perf_counter", GAIN_MS), ("monotonic", min(GAIN_MS, 2))):
    setattr(time, name, Gaining(getattr(time, name), gain_ms / 1000))
    setattr(time, f"{name}_ns", Gaining(getattr(time, f"{name}_ns"), gain_ms * 1_000_000))

# Python loads only the first module of this name, so we load the one that ours hides.
others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
if hidden:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
