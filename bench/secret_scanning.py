"""How many made-up secrets gitmem refuses, and how many harmless facts.

    python bench/secret_scanning.py [--set heldout] [--peers] [--show] [--prose FOLDER...]

--peers also runs detect-secrets and Kingfisher, which must be on the PATH; neither is let near the network.
--prose counts the refused paragraphs of the Markdown and reStructuredText files in those folders.
"""

import argparse
import json
import random
import re
import resource
import string
import subprocess
import tempfile
import uuid
from pathlib import Path

from gitmem.core.secrets import find_secret

ALPHABETS = {
    "hex": "0123456789abcdef",
    "digits": string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "alnum": string.ascii_letters + string.digits,
    "base64": string.ascii_letters + string.digits + "+/",
}


def load(name, seed):
    """The set's texts and labels. Placeholders keep anything that looks like a real key out of the repository."""
    chance = random.Random(seed)

    def fill(match):
        if match[1] == "uuid":
            return str(uuid.UUID(int=chance.getrandbits(128), version=4))
        return "".join(chance.choices(ALPHABETS[match[1]], k=int(match[2])))

    lines = (Path(__file__).parent / "data" / f"secrets-{name}.jsonl").read_text("utf-8").splitlines()
    cases = map(json.loads, lines)
    return [(re.sub(r"<<(\w+)(?::(\d+))?>>", fill, case["text"]), case["secret"]) for case in cases]


def detect_secrets(folder):
    command = ["detect-secrets", "scan", "--no-verify", "--all-files"]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)["results"]


def kingfisher(folder):
    command = [
        "kingfisher",
        "scan",
        ".",
        "--no-validate",
        "--no-update-check",
        "--no-dedup",
        "--format=jsonl",
    ]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    rows = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    return [row["finding"]["path"] for row in rows if "finding" in row]


def run_peer(scan, texts):
    """Whether it reports each text, given as a file of its own; and the CPU seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number}.txt").write_text(f"{text}\n", "utf-8")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        reported = {int(Path(path).stem) for path in scan(folder)}
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return [number in reported for number in range(len(texts))], seconds


def report(name, cases, refused):
    def share(label):
        among = [hit for (_, secret), hit in zip(cases, refused, strict=True) if secret == label]
        return f"{sum(among)} of {len(among)} ({sum(among) / len(among):.1%})"

    print(f"{name:<26}secrets refused: {share(True):<22}harmless refused: {share(False)}")


def scan_prose(folders, show):
    files = [file for folder in folders for file in folder.rglob("*") if file.suffix in (".md", ".rst")]
    paragraphs = {part for file in files for part in file.read_text("utf-8", "replace").split("\n\n")}
    refused = sorted(filter(find_secret, paragraphs))
    print(f"{len(refused)} of {len(paragraphs):,} paragraphs refused")
    for paragraph in refused if show else ():
        print(f"- {find_secret(paragraph)}: {paragraph[:300]!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--set", choices=["tune", "tune-more", "heldout"], default="tune")
    parser.add_argument("--seeds", type=int, default=10, help="how many times the placeholders are filled")
    parser.add_argument("--peers", action="store_true")
    parser.add_argument(
        "--show", action="store_true", help="print the mistakes; never those of the held-out set"
    )
    parser.add_argument("--prose", nargs="+", type=Path)
    options = parser.parse_args()
    if options.prose:
        scan_prose(options.prose, options.show)
        return
    cases = [case for seed in range(options.seeds) for case in load(options.set, seed)]
    texts = [text for text, _ in cases]
    ours = [bool(find_secret(text)) for text in texts]
    report("gitmem", cases, ours)
    for scan in (detect_secrets, kingfisher) if options.peers else ():
        theirs, _ = run_peer(scan, texts)
        report(scan.__name__, cases, theirs)
        report(f"gitmem or {scan.__name__}", cases, [any(pair) for pair in zip(ours, theirs, strict=True)])
        print(f"{'':<26}{run_peer(scan, texts[:1])[1]:.2f} s of CPU for one text")
    if options.show and options.set != "heldout":
        for text, secret in dict.fromkeys(
            case for case, hit in zip(cases, ours, strict=True) if hit != case[1]
        ):
            print("missed:" if secret else "refused:", text)


if __name__ == "__main__":
    main()
