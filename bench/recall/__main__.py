"""Prints one of the tables of docs/benchmarks.md. Linux only; needs the `bench` extra.

    python -m bench.recall TABLE... --stores FOLDER [--peers FOLDER] [--locomo FILE] [--notes FOLDER]

--stores keeps the large stores for the next run. --peers is the folder that bench/recall/peers.sh filled;
without it, gitmem runs alone.
"""

import argparse
import asyncio
import re
import time
from pathlib import Path

from bench.recall import nearest, quality, reading, speed
from bench.recall.products import PRODUCTS
from gitmem.search.model import fetch_model

DATA = Path(__file__).parent.parent / "data"
PAGE = DATA.parent.parent / "docs" / "benchmarks.md"
SIDE_BY_SIDE = [name for name in PRODUCTS if name != "baseline"]
# Each table's rows, and the option that it cannot do without.
TABLES = {
    "facts": (quality.facts, "cases"),
    "locomo": (quality.conversations, "locomo"),
    "reading": (reading.characters, "notes"),
    "nearest": (nearest.against_exact, "locomo"),
    "latency": (speed.latency, "locomo"),
    "startup": (speed.startup, "locomo"),
}


def cell(value):
    if isinstance(value, float):
        return f"{value:.3f}" if value <= 1 else f"{value:.1f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else value


async def show(rows):
    """Print each row as it comes. Returns them, and the table's lines."""
    shown, lines = [], []
    async for row in rows:
        new = [] if shown else ["| " + " | ".join(row) + " |", "|---" * len(row) + "|"]
        shown.append(row)
        new.append("| " + " | ".join(cell(row.get(column)) for column in shown[0]) + " |")
        print(*new, sep="\n", flush=True)
        lines += new
    return shown, lines


def publish(table, rows, lines):
    place = re.compile(rf"(<!-- {table} -->\n\n)(?:\|.*\n)*")
    page = place.sub(lambda found: found[1] + "\n".join(lines) + "\n", PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")
    if table == "latency":
        from bench.recall.plot import draw

        draw(rows, PAGE.with_name("recall-latency.svg"))


def main():
    def path(text):
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="+", choices=TABLES)
    parser.add_argument("--stores", type=path, required=True)
    parser.add_argument("--peers", type=path)
    parser.add_argument("--products", nargs="+", choices=PRODUCTS)
    parser.add_argument("--locomo", type=path, help="locomo10.json")
    parser.add_argument("--notes", type=path, help="the instruction files that recall-notes.jsonl asks about")
    parser.add_argument("--cases", type=path, nargs="+", default=sorted(DATA.glob("recall-*.json")))
    parser.add_argument("--model", help="facts: another model for gitmem")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--patience", type=int, default=240, help="seconds that a peer gets to fill a store")
    parser.add_argument(
        "--publish", action="store_true", help="put the tables and the plot into docs/benchmarks.md"
    )
    options = parser.parse_args()
    options.products = options.products or (SIDE_BY_SIDE if options.peers else ["gitmem"])
    if options.products != ["gitmem"] and not options.peers:
        parser.error("the peers need --peers")
    for table in options.tables:
        if not getattr(options, TABLES[table][1]):
            parser.error(f"{table} needs --{TABLES[table][1]}")
    options.stores.mkdir(parents=True, exist_ok=True)
    fetch_model(options.model)
    for table in options.tables:
        start = time.monotonic()
        rows, lines = asyncio.run(show(TABLES[table][0](options)))
        print(f"\n{table}: {time.monotonic() - start:.0f} s\n")
        if options.publish:
            publish(table, rows, lines)


main()
