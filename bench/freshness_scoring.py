"""Saves each case as a memory at one commit of a scratch clone, and asks gitmem about it at another."""

import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import gitmem


class Result(NamedTuple):
    case: dict
    freshness: str
    reason: str | None
    baseline: str  # What a hash of the whole file would say.


def git(repo, *arguments):
    return subprocess.run(["git", "-C", repo, *arguments], check=True, capture_output=True).stdout


def prepare(repo):
    git(repo, "config", "user.name", "Author")
    git(repo, "config", "user.email", "author@example.com")


def judge_cases(cases, links):
    """`links` is the key of each case that holds its links; `repo` is the path of a clone."""
    spans = defaultdict(list)
    for case in cases:
        spans[case["repo"], case["before"], case["after"]].append(case)
    results = []
    for number, (span, group) in enumerate(spans.items(), 1):
        print(f"\r{number} of {len(spans)} spans of history", end="", file=sys.stderr, flush=True)
        results += _judge_span(*span, group, links)
    print(file=sys.stderr)
    return results


def _judge_span(repo, before, after, cases, links):
    with tempfile.TemporaryDirectory() as scratch:
        git(scratch, "clone", "--quiet", "--shared", "--no-checkout", Path(repo).resolve(), ".")
        prepare(scratch)
        git(scratch, "checkout", "--quiet", "--force", "-B", "main", before)
        with gitmem.Memories.open(scratch) as memories:
            drafts = [gitmem.Draft(case["text"], files=case[links], kind=case.get("kind")) for case in cases]
            saved = memories.remember_batch(drafts)
            git(scratch, "checkout", "--quiet", "--force", "-B", "main", after)
            judged = {memory.id: memory for memory in memories.list()}
        changed = set(
            git(scratch, "diff", "--name-only", "--no-renames", before, after).decode().splitlines()
        )
    return [
        Result(
            case,
            judged[memory.id].freshness,
            judged[memory.id].reason,
            "stale" if any(link.path in changed for link in memory.links) else "fresh",
        )
        for case, memory in zip(cases, saved, strict=True)
    ]


def _withheld(freshness):
    return freshness in ("stale", "elsewhere")


def print_table(rows):
    print("| Benchmark | Rule | False, true | False withheld | False not `fresh` | True kept |")
    print("|---|---|---|---|---|---|")
    for name, results in rows.items():
        for rule, field in (("gitmem", "freshness"), ("whole file", "baseline")):
            false = [getattr(result, field) for result in results if not result.case["true_after"]]
            true = [getattr(result, field) for result in results if result.case["true_after"]]
            shares = (
                [_withheld(verdict) for verdict in false],
                [verdict != "fresh" for verdict in false],
                [not _withheld(verdict) for verdict in true],
            )
            figures = " | ".join(f"{sum(share) / len(share):.1%}" if share else "-" for share in shares)
            print(f"| {name} | {rule} | {len(false)}, {len(true)} | {figures} |")


def print_misses(rows):
    for name, results in rows.items():
        for case, freshness, reason, _ in results:
            if case["true_after"] == _withheld(freshness):
                print(f"{name}: {case['true_after']}, yet {freshness}: {case['text']}\n    {reason}")
