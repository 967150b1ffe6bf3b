"""Fuzzes our own parsers with atheris (`pip install atheris`), and prints each kind of fault once.

python bench/fuzz.py [--seconds CPU_SECONDS] [PARSER...]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

SAMPLES = Path(__file__).parent.parent / "tests/notes/samples"
WHEN = "2026-03-05T14:30:00.000000Z"
EVENT = {
    "version": 1,
    "type": "remember",
    "collection": "memories",
    "memory": "a" * 16,
    "clock": 1,
    "recorded": WHEN,
    "since": WHEN,
    "origin": {"author": "A", "tool": "cli"},
    "data": {"text": "A fact", "tags": ["a"], "links": [{"path": "a.py", "blob": "0" * 40, "lines": [1, 2]}]},
}
MEMORY = {"id": "a" * 16, "text": "A fact", "scope": "team", "events": [EVENT]}
TOOL = {"hook_event_name": "PostToolUse", "cwd": "/", "tool_name": "Edit"}
SEEDS = {
    "link": ["fuzz.py:1-20", "../bench/a.py::Type.method", "a.py#L3-L4"],
    "query": ["Why is maxRetries 3 in 東京?"],
    "date": ["2026-03-05T14:30:00+01:00", "5 March 2026 2pm UTC"],
    "line": ["Use `a <b>` &amp; @c (note; `d`)\n<U+200B> [e](f)"],
    "event": [json.dumps(EVENT)],
    "section": ["- [0123456789abcdef] A &lt; fact (note; `a.py`)\n  wrapped\n<!-- c -->\ntext\n1. Another"],
    "agents-file": ["# A\n```\n<!-- gitmem:folder -->\n```\n- b\n<!-- /gitmem:folder -->\n"],
    "note": [
        "---\nglobs: *.py\ndate: 2026-03-05\ntags: [a]\n---\n"
        "# A\nUse it:\n- b c\n  1. d\n\n```sh\ne\n```\n|a|b|\n|-|-|\n|c|d|\n> f",
        "---\ngenerator: gitmem\nkind: note\n---\nA fact\n",
        '{"rules": ["a", {"b": "c"}]}',
    ],
    "export": [
        json.dumps({"format": "gitmem-export", "version": 1, "memories": [MEMORY]}),
        json.dumps(json.loads((SAMPLES / "mnemolith.json").read_bytes())),
    ],
    "batch": ['{"text": "A fact", "files": ["a.py"], "session": 1}\n'],
    "hook": [
        json.dumps(TOOL | {"tool_input": given})
        for given in (
            {"file_path": "a"},
            {"command": "cat 'a b'"},
            {"command": "*** Begin Patch\n*** Add File: a"},
        )
    ],
    "table": [
        "Title\ndate;a (ms);b\n2026-03-05;1.234,5;x\n",
        "key,value,unit\na,1e3,s\n",
        '{"a": 1.5, "b": "2 s"}\n',
    ],
    "jsonc": ['{\n  "a": [1, {}], // b\r\n  /* c */ "d": "e",\n}\n', "{ /* a */ }"],
}


def fuzz(name, seconds, corpus):
    with atheris.instrument_imports(include=["gitmem", "gitmem_hooks"]):
        from parsers import feed

    faults, runs, start = set(), 0, time.process_time()

    def try_one(data):
        nonlocal runs
        runs += 1
        try:
            feed(name, text := data.decode(errors="ignore"))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := f"{type(error).__name__} at {place.filename}:{place.lineno}") not in faults:
                faults.add(kind)
                print(f"{name}: {kind} on {text!r}", flush=True)
        if time.process_time() - start > seconds:
            print(f"{name}: {runs:,} inputs, {len(faults)} kinds of fault", flush=True)
            os._exit(bool(faults))  # libFuzzer never returns, and knows only the wall clock.

    for number, seed in enumerate(SEEDS[name]):
        Path(corpus, str(number)).write_text(seed)
    atheris.Setup([name, corpus, "-seed=1", "-max_len=4096", f"-artifact_prefix={corpus}/"], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", metavar="PARSER", help=", ".join(SEEDS))
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--corpus", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.corpus:
        fuzz(options.parsers[0], options.seconds, options.corpus)
    failed = False
    for name in options.parsers or SEEDS:
        with tempfile.TemporaryDirectory() as corpus:
            command = [sys.executable, __file__, name, f"--seconds={options.seconds}", f"--corpus={corpus}"]
            if (
                done := subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
            ).returncode:
                failed = True
                print(f"{name} failed: {done.stderr[-300:]}")
    sys.exit(failed)
