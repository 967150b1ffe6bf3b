"""Does the right memory arrive, in few words, for a question, a request or an error? And nothing for the rest?

    python bench/delivery.py [CASES]... [--without-when]

Questions go to `recall`. Requests and errors go to the agent hook as Claude Code's events, each in a new session.
Only totals are printed, so that a check set stays one.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean, median

from scratch import new_repository, scratch_home

from gitmem import Draft, Memories
from gitmem.core.render.memory import TOOLS
from gitmem.core.render.recall import recalled
from gitmem_hooks.agent_events import answer

DATA = Path(__file__).parent / "data"


def hook(root, number, query):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": query["text"]}
    if "command" in query:
        event = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": query["text"]}
        event["tool_input"] = {"command": query["command"]}
    return answer(json.dumps(event | {"session_id": str(number), "cwd": str(root)}).encode())


def save(root, memories, facts, *, when):
    """Each fact rests on a file of its own, so that any of them can be made stale."""
    for fact in facts:
        (root / f"{fact['key']}.py").write_text(
            f"def rule_{fact['key']}(order):\n    return order.total * 2\n"
        )
    saved = memories.remember_batch(
        Draft(
            fact["text"], kind=fact["kind"], when=fact["when"] if when else None, files=[f"{fact['key']}.py"]
        )
        for fact in facts
    )
    return {fact["key"]: memory.short_id for fact, memory in zip(facts, saved, strict=True)}


def measure(root, cases, *, when):
    def of(type):
        return [(number, query) for number, query in enumerate(cases["queries"]) if query["type"] == type]

    def arrives(type):
        return fmean(f"[{ids[query['answer']]}]" in hook(root, number, query) for number, query in of(type))

    def silent(type):
        return fmean(not hook(root, number, query) for number, query in of(type))

    with Memories.open(root, record_use=False) as memories:
        ids = save(root, memories, cases["memories"], when=when)
        found = [
            (ids[query["answer"]], [memory.short_id for memory in memories.recall(query["text"]).memories])
            for _, query in of("question")
        ]
        yield "questions: hit@1", fmean(wanted in shown[:1] for wanted, shown in found)
        yield "questions: hit@5", fmean(wanted in shown[:5] for wanted, shown in found)
        off_topic = [memories.recall(query["text"]).memories for _, query in of("off-topic-question")]
        yield "off-topic questions: silent", fmean(not shown for shown in off_topic)
        yield "requests: the useful memory arrives", arrives("request")
        yield "unrelated requests: silent", silent("unrelated-request")
        yield "small talk: silent", silent("smalltalk")
        yield "errors: the lesson arrives", arrives("error")
        yield "other errors: silent", silent("other-error")

        for fact in cases["memories"][::3]:
            (root / f"{fact['key']}.py").write_text("import billing\n\nRULES = billing.load()\n")
        assert len(memories.check()) == len(cases["memories"][::3])
        replies = [recalled(memories.recall(query["text"]), TOOLS) for _, query in of("question")]
        yield "a third is stale: characters in the median reply", round(median(map(len, replies)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path, nargs="*", default=[DATA / "delivery-tune.json"])
    parser.add_argument("--without-when", action="store_true", help="save the texts alone")
    options = parser.parse_args()
    for path in options.cases:
        cases = json.loads(path.read_text(encoding="utf-8"))
        print(f"{path.stem}, {len(cases['memories'])} memories")
        with scratch_home() as folder:
            for name, figure in measure(
                new_repository(folder / "repo"), cases, when=not options.without_when
            ):
                print(f"  {name:50}{figure:{'.3f' if figure <= 1 else ','}}", flush=True)


if __name__ == "__main__":
    main()
