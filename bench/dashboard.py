"""Times the dashboard's pages at 1,000 and at 10,000 memories.

    python bench/dashboard.py [--sizes 1000 10000] [--rounds 21]

Each store is made up: ten memories to a file, each linked to a function, with one file in ten changed since. So the
linked files and the inbox grow with the store. Both stores are served by a real `git mem ui` and asked in turn, so
that noise falls on both. A figure is the median time from the request to the last byte of its answer.
"""

import argparse
import http.client
import random
import re
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode, urlsplit

from scratch import new_repository, scratch_home

import gitmem

NOUNS = ["session", "cookie", "upload", "invoice", "token", "queue", "report", "schema", "webhook", "search"]
LIMITS = ["timeout", "retries", "batch", "workers", "depth"]
KINDS = ["interface", "pitfall", "decision", "workflow"]


def make_store(root, size):
    rng, drafts, files = random.Random(0), [], {}
    for number in range(size):
        noun, limit, value = rng.choice(NOUNS), rng.choice(LIMITS), rng.randrange(10, 99)
        path, name = f"src/part{number // 250}/module{number // 10}.py", f"load_{noun}_{number}"
        files[path] = files.get(path, "") + f"def {name}(key):\n    return fetch(key, {limit}={value})\n\n\n"
        text = f"{name} fetches a {noun} with {limit} set to {value}."
        drafts.append(gitmem.Draft(text, files=[f"{path}::{name}"], kind=rng.choice(KINDS), tags=[noun]))
    new_repository(root)
    commit(root, files)
    with gitmem.Memories.open(root) as memories:
        saved = memories.remember_batch(drafts)
    commit(root, {path: re.sub(r"=\d+", "=100", files[path]) for path in list(files)[::10]})
    return saved[0].id


def commit(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(content)
    subprocess.run(["git", "add", "-A"], cwd=root, check=True)
    subprocess.run(["git", "commit", "-qm", "Change the limits"], cwd=root, check=True)


class Client:
    def __init__(self, url, id):
        self.address, self.id, self.headers = urlsplit(url), id, {}
        self.ask(f"/?{self.address.query}")
        self.headers = {"Cookie": self.cookie.partition(";")[0], "Origin": f"http://{self.address.netloc}"}
        start = time.perf_counter()
        self.first, page = self.ask("/")
        while 'id="reading"' in page:  # As the page's script does.
            time.sleep(0.2)
            page = self.ask("/")[1]
        self.filled = time.perf_counter() - start
        self.project = re.search(r'data-project="([^"]+)"', page)[1]

    def ask(self, path, form=None):
        connection = http.client.HTTPConnection(self.address.netloc)
        start = time.perf_counter()
        connection.request("POST" if form else "GET", path, form and urlencode(form), self.headers)
        response = connection.getresponse()
        body = response.read().decode()
        seconds = time.perf_counter() - start
        connection.close()
        assert response.status in (200, 202, 303), (path, body)
        self.cookie = response.getheader("set-cookie")
        return seconds, body

    def page(self, path, round):
        word = f"{NOUNS[round % 10]}+{LIMITS[round // 10 % 5]}"
        seconds, page = self.ask(self.project + path.format(id=self.id, word=word, page=round + 2))
        return seconds + self.page(path, round) if 'id="reading"' in page else seconds

    def decide(self, round):
        """What one press of `c` costs: the decision, and the inbox after it."""
        seen = re.search(r'data-seen="(\S+)', self.ask(f"{self.project}/inbox")[1])[1]
        return self.ask(f"{self.project}/do/confirm", {"seen": seen})[0] + self.page("/inbox", round)


@contextmanager
def serving(root):
    command = [sys.executable, "-m", "gitmem_cli", "ui", "--no-open"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


PAGES = {
    "inbox": "/inbox",
    "browse": "/browse",
    "browse, a new page each time": "/browse?page={page}",
    "browse, filtered": "/browse?kind=pitfall&freshness=fresh&file=src",
    "search, new words each time": "/browse?q={word}",
    "a memory": "/memory/{id}",
    "overview": "/overview",
    "import": "/import",
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sizes", type=int, nargs=2, default=[1000, 10_000])
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_home())
        clients = []
        for size in args.sizes:
            id = make_store(root := scratch / str(size), size)
            clients.append(Client(stack.enter_context(serving(root)), id))

        def report(name, small, large):
            print(f"{name:<36}{small * 1000:>10.1f}{large * 1000:>10.1f}{large / small:>8.2f}", flush=True)

        def measure(name, work):
            rounds = [[work(client, round) for client in clients] for round in range(args.rounds)]
            report(name, *map(statistics.median, zip(*rounds, strict=True)))

        print(f"{'milliseconds':<36}{args.sizes[0]:>10,}{args.sizes[1]:>10,}{'ratio':>8}")
        for name, path in PAGES.items():
            measure(name, lambda client, round, path=path: client.page(path, round))
        measure("confirm, then the inbox", Client.decide)
        report("first page, nothing judged (once)", *(client.first for client in clients))
        report("until it has filled in (once)", *(client.filled for client in clients))


if __name__ == "__main__":
    main()
