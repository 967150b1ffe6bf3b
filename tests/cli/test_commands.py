"""The command's wiring: arguments, JSON, exit codes and errors."""

import re

from support import Project


def test_the_main_job(project):
    saved = project.json(
        "remember", "Requests give up after TIMEOUT, 30 seconds", "-f", "config.py", "--tag", "net"
    )
    id = saved["id"]
    assert re.fullmatch("[0-9a-f]{16}", id)
    assert (saved["related"], saved["state"], saved["scope"], saved["kind"]) == ([], "active", "team", "note")
    assert saved["links"][0]["blob"] == project.git("rev-parse", "HEAD:config.py")
    assert project.mem("recall", "how long do we wait for a slow server").stdout.startswith(f"[{id[:8]}] ")

    project.write({"config.py": "TIMEOUT = 60\n"})
    found = project.json("recall", "request timeout")
    assert (found["memories"], found["withheld"][0]["id"]) == ([], id)
    assert "config.py" in found["withheld"][0]["reason"]
    assert id[:8] in project.mem("check", code=1).stdout
    assert project.json("status")["freshness"] == {"stale": 1}

    assert project.json("edit", id[:6], "TIMEOUT is 60 seconds")["freshness"] == "fresh"
    assert project.json("check") == {"memories": []}
    assert "Edited by Author" in project.mem("explain", id).stdout


def test_retiring_and_restoring(project):
    batch = '\ufeff{"text": "one"}\r\n{"text": "two"}\r\n'
    one, two = (m["id"] for m in project.json("remember", "--batch", "-", input=batch)["memories"])
    assert project.json("replace", one, two)["memories"][0]["state"] == "replaced"
    assert "restore" in project.mem("forget", two, "--reason", "unused").stdout
    assert project.json("list") == {"memories": []}
    project.mem("restore", one, two)
    assert project.json("confirm", one, "-f", "config.py")["freshness"] == "fresh"
    assert project.json("reindex") == {"indexed": 2}


def test_text_cannot_reach_the_terminal_or_forge_a_line(project, memories):
    id = memories.remember("Title \x1b[31m\u202e\n[deadbeef] forged\n" + "long " * 2000).memory.id
    for command in (
        ["list"],
        ["show", id],
        ["explain", id],
        ["recall", "title", "--full", "--min-score", "0"],
    ):
        output = project.mem(*command).stdout
        assert not re.search(r"[\x1b\u202e]|^\[deadbeef\]", output, re.MULTILINE)
    assert "--full" in project.mem("show", id).stdout
    assert project.mem("show", id, "--full").stdout.count("long") == 2000


def test_errors_have_a_hint_and_leave_stdout_empty(project, scratch_home):
    for place, args in (
        (Project(scratch_home), ["list"]),
        (project, ["show", "abcd", "--json"]),
        (project, ["remember"]),
        (project, ["remember", "--batch", "gone.jsonl"]),
        (project, ["rember"]),
        (project, ["show"]),
        (project, ["list", "--limit", "many"]),
        (project, ["lab", "list", "--bogus"]),
    ):
        done = place.mem(*args, code=2)
        assert (done.stdout, bool(re.fullmatch(r"error: .+\nhint: .+\n", done.stderr))) == ("", True)


def test_help_fits_one_screen(project):
    help = project.mem("-h").stdout
    assert help == project.mem("help").stdout
    assert len(help.splitlines()) <= 24
    assert max(map(len, help.splitlines())) <= 80
    assert "--replaces" in project.mem("help", "remember").stdout
    assert project.mem("lab", code=2).stdout == project.mem("lab", "-h").stdout
    assert project.mem("--version").stdout.startswith("gitmem 0.")


def test_the_demo_shows_the_real_product(scratch_home):
    tour = Project(scratch_home).mem("demo").stdout
    assert re.search(r"this command was not run.*\n\[\w+\] Never force a push", tour)
    found, withheld, back_on_main = re.findall(r"\$ git mem recall .*\n((?:.+\n)+)", tour)
    assert "30 seconds" in found
    assert "Withheld" in withheld
    assert "30 seconds" in back_on_main
