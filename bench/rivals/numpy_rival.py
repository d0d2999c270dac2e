"""Runs the source in a folder that numpy.lua has filled, checks our results, and prints its time."""
import sys
import textwrap
import time
from pathlib import Path

import numpy as np


def key(x):
    return x["key"] if x.dtype.names else x


def run_starts(keys):
    return np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1])))


def segment_of(offsets):
    return np.repeat(np.arange(offsets.size - 1), np.diff(offsets))


def scan_from(x, starts):
    """Running sums that begin anew at each start."""
    totals = np.cumsum(x, dtype="f8" if x.dtype.kind == "f" else x.dtype)
    return totals - np.repeat(totals[starts] - x[starts], np.diff(starts, append=x.size))


def arrays(role):
    return {path.name.split(".")[0]: np.load(path) for path in folder.glob(f"*.{role}.npy")}


def seconds():
    start = time.perf_counter()
    for _ in range(calls):
        exec(code, names)
    return (time.perf_counter() - start) / calls


folder = Path(sys.argv[1])
code = compile(textwrap.dedent((folder / "source").read_text()), "source", "exec")
names = {**globals(), **arrays("given"), "is_checking": True}
names.update({name: value[0] for name, value in arrays("number").items()})

calls = 1
if seconds() < 1e-4:
    calls = 20
for name, ours in arrays("exact").items():
    assert ours.tobytes() == names[name].astype(ours.dtype).tobytes(), name
for name, ours in arrays("inexact").items():
    assert np.allclose(ours, names[name], rtol=1e-4, atol=1e-6), name

names["is_checking"] = False
samples = sorted(seconds() for _ in range(3 if seconds() * calls > 0.003 else 11))
print(1e6 * samples[len(samples) // 2])
