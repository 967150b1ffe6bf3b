"""Rules: judge lessons and facts from real histories, each saved with the kind that a model chose for it.

python bench/rules.py --repositories 'CLONES/{owner}+{name}' bench/data/rules-heldout.jsonl
"""

import argparse
import json
from pathlib import Path

from freshness_scoring import judge_cases, print_misses


def share(results, verdicts):
    count = sum(result.freshness in verdicts for result in results)
    return f"{count} of {len(results)} ({count / len(results):.0%})" if results else "-"


def row(name, results):
    def among(*, lesson, true):
        return [r for r in results if (r.case["lesson"], r.case["true_after"]) == (lesson, true)]

    served, withheld = ("fresh", "touched"), ("stale", "elsewhere")
    figures = (
        share(among(lesson=True, true=True), served),
        share(among(lesson=False, true=False), withheld),
        share(among(lesson=False, true=True), served),
        share(among(lesson=True, true=False), withheld),
        share([result for result in results if result.case["true_after"]], ("touched", "stale")),
    )
    return f"| {name} | {' | '.join(figures)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--repositories", required=True, help="where each clone is, with {owner} and {name}")
    parser.add_argument(
        "--no-kinds", action="store_true", help="save each as a note, for a version without rules"
    )
    parser.add_argument("--misses", action="store_true", help="list the wrong verdicts")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.cases.read_text("utf-8").splitlines()]
    for case in cases:
        owner, name = case["repo"].split("/")
        case["repo"] = options.repositories.format(owner=owner, name=name)
        if options.no_kinds:
            del case["kind"]
    rows = {"Cited links": judge_cases(cases, "cites"), "Bare paths": judge_cases(cases, "files")}
    print("| | True lessons served | False facts withheld | True facts served ", end="")
    print("| False lessons withheld | True, yet to settle |")
    print("|---|---|---|---|---|---|")
    for name, results in rows.items():
        print(row(name, results))
    if options.misses:
        print_misses(rows)


if __name__ == "__main__":
    main()
