"""What the pages hold, asked without a browser."""

import re
import shutil
from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from gitmem import Draft
from gitmem.collections.lab import recording
from gitmem.dashboard.charts import axis, main_plot, over_time, plots
from gitmem.dashboard.diffs import lay_out
from gitmem.dashboard.panels import panels
from gitmem.delivery.deliveries import record_delivery
from support import Project, workspace


def test_filters_combine_and_count(site, project, memories):
    project.commit({"src/app/a.py": "A = 1\n", "src/app/b.py": "B = 2\n", "src/apple.py": "C = 3\n"})
    a, b, c = memories.remember_batch(
        [
            Draft("A is 1", files=["src/app/a.py"], kind="pitfall", tags=["one"]),
            Draft("B is 2", files=["src/app/b.py"], tags=["one"]),
            Draft("C is 3", files=["src/apple.py"], kind="pitfall"),
        ]
    )
    mine, gone = memories.remember_batch([Draft("Mine"), Draft("Gone")], scope="private")
    memories.forget(gone.id)
    project.commit({"src/app/b.py": "B = 7\n"})

    assert site.listed() == site.listed(author=a.author, page="99") == [mine.id, c.id, b.id, a.id]
    assert site.listed(file="src/app") == site.listed(tag="one", page="x") == [b.id, a.id]
    assert site.listed(file="src/app", kind="pitfall") == [a.id]
    assert site.listed(freshness="stale") == [b.id]
    assert site.listed(scope="private") == [mine.id]
    assert site.listed(state="forgotten") == [gone.id]
    assert site.listed(q=c.id[:7])[0] == c.id
    assert site.listed(kind="unheard-of") == []
    tree = re.findall(r'title="(src[^"]*)".*?"count">(\d+)', site.get("browse", file="src/app").text)
    assert tree == [
        ("src", "3"),
        ("src/app", "2"),
        ("src/app/a.py", "1"),
        ("src/app/b.py", "1"),
        ("src/apple.py", "1"),
    ]


def test_a_teammates_unmerged_work_stays_out_of_the_inbox(site, project, memories):
    project.git("switch", "-qc", "feature")
    project.commit({"config.py": "TIMEOUT = 60\n"})
    memories.remember("TIMEOUT is 60", files=["config.py::TIMEOUT"])
    project.git("switch", "-q", "main")

    assert "Nothing here needs a decision" in site.get("inbox").text


def test_a_memory_whose_code_is_gone_is_linked_anew(site, project, memories, stale):
    project.commit({"config.py": "RETRIES = 5\n", "wait.py": "def wait():\n    sleep(seconds=30)\n"})
    seen = [site.seen(memory) for memory in stale]

    refused = site.do("confirm", seen=seen)
    assert refused.status == 400 and stale[0].short_id in refused.json["message"]
    assert len(memories.check()) == 2

    site.do(
        "edit", seen=seen[0], text=stale[0].text, links="wait.py::wait\r\n", links_before="config.py::TIMEOUT"
    )
    (linked,) = memories.show(stale[0].id)
    assert (linked.freshness, list(map(str, linked.links))) == ("fresh", ["wait.py::wait"])


def test_a_touched_memory_names_the_commit_that_changed_its_function(project, memories):
    code = "def fetch(url):\n    log('start')\n    return get(url, timeout=30)\n\n\nOTHER = 1\n"
    project.commit({"client.py": code})
    memory = memories.remember("fetch uses timeout=30", files=["client.py::fetch"]).memory
    culprit = project.commit({"client.py": (code := code.replace("start", "begin"))})
    project.commit({"client.py": code.replace("OTHER = 1", "OTHER = 2")})

    (panel,) = panels(workspace(memories), memory, "stamp", 90)

    assert (panel.evidence.freshness, panel.commit.id) == ("touched", culprit)


def test_a_long_change_is_cut_on_both_sides_and_keeps_its_line_numbers(project, memories):
    project.commit({"list.txt": "".join(f"old {n}\r\n" for n in range(1, 301))})
    memory = memories.remember("The inventory is complete", files=["list.txt:11-300"]).memory
    (evidence,) = (panel.evidence for panel in panels(workspace(memories), memory, "stamp", 90))
    now = evidence.now._replace(text=evidence.now.text.replace("old", "new"))
    diff = "\n".join(["@@ -11,290 +11,290 @@", *["-old"] * 290, *["+new"] * 290])

    layout = lay_out(evidence._replace(now=now, diff=diff), memory.text, 20)

    (block,) = layout.blocks
    assert [(line.number, line.code.striptags()) for line in block.then] == [
        (n, f"old {n}") for n in range(11, 21)
    ]
    assert [(line.number, line.code.striptags()) for line in block.now] == [
        (n, f"new {n}") for n in range(11, 21)
    ]
    assert layout.left_out == 560


def test_a_memory_counts_as_stale_from_the_commit_that_outdated_it(project, memories, monkeypatch):
    def ago(days):
        return (datetime.now(UTC) - timedelta(days=days)).isoformat(timespec="seconds")

    memories.remember_batch([Draft("TIMEOUT is 30", files=["config.py::TIMEOUT"], time=ago(4))])
    monkeypatch.setenv("GIT_COMMITTER_DATE", ago(2))
    project.commit({"config.py": "TIMEOUT = 60\n"})

    days = over_time(workspace(memories), memories.list(), datetime.now(UTC).date())
    counts = [(day.holding, day.stale) for day in days[-6:]]

    assert counts == [(0, 0), (1, 0), (1, 0), (0, 1), (0, 1), (0, 1)]


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=4))
def test_an_axis_covers_its_values_in_a_few_steps(values):
    found = axis(values)

    assert 2 <= len(found.ticks) <= 7
    assert all(-0.001 <= found.share(value) <= 1.001 for value in values)


def test_a_plot_of_many_values_keeps_a_spike(memories):
    recording.start(workspace(memories), "long", recording.Design(question="Is it steady?"))
    rows = "\n".join(f"small,{900 if number == 333 else 5}" for number in range(700))
    series, _ = recording.measure(workspace(memories), "long", table=f"model,latency\n{rows}")

    (points,) = plots(series)[0].lines.values()

    assert len(points) <= 300 and (334, 900) in points


def test_each_setting_has_its_own_line_and_a_paused_series_its_verdict(site, memories):
    ws = workspace(memories)
    recording.start(ws, "size", recording.Design("Is it small?", criterion="under 3 MB"))
    series, _ = recording.measure(ws, "size", table="model,size\nsmall,500KB\nlarge,2MB\nsmall,1MB\n")
    recording.conclude(ws, "size", "met")
    recording.revise(ws, "size", recording.Design(status="paused"))

    assert plots(series)[0].lines == {"small": [(1, 0.5), (3, 1)], "large": [(2, 2)]}
    assert all(
        "Met<" in page.text and "Paused<" in page.text
        for page in (site.get("lab"), site.get("lab/series", name="size"))
    )


def test_plots_drop_nothing_silently(memories):
    ws = workspace(memories)
    recording.start(ws, "wide", recording.Design("Is it quick?", criterion="p95 latency under 2 s"))
    for latency in ("900ms", "1.4s", "800ms", "3 ticks"):
        pairs = ["p95=1", f"p95_latency={latency}", *(f"v{number}=1" for number in range(13))]
        series, _ = recording.measure(ws, "wide", pairs)

    card = main_plot(series)

    assert (card.name, card.unit, card.left_out) == ("p95_latency", "ms", 1)
    assert card.lines == {"": [(1, 900), (2, 1400), (3, 800)]}
    assert len(plots(series)) == 16


def test_labels_of_large_close_values_differ():
    found = axis([1_700_000_000_001, 1_700_000_000_009])

    assert (found.origin, found.label(found.ticks[1])) == (1_700_000_000_000, "+2")


def test_empty_pages_teach_the_first_step(site):
    steps = {
        "inbox": "remember",
        "browse": "remember",
        "overview": "init",
        "archive": "archive add",
        "lab": "lab new",
    }

    for page, command in steps.items():
        assert f"git mem {command}" in site.get(page).text
    assert "/archive" not in site.get("inbox").text


def test_it_starts_outside_a_repository_and_in_a_bare_one(launch, scratch_home, tmp_path):
    outside, bare = launch(scratch_home), launch(Project.create(tmp_path / "bare.git", "--bare").root)

    assert outside.get("/").headers["location"] == "/projects"
    assert "No projects yet" in outside.get("/projects").text
    assert bare.do("add", text="Deploys need the VPN.").status == 200
    assert [bare.get(page).status for page in ("inbox", "browse", "overview", "import")] == [200] * 4


def test_a_broken_project_leaves_the_list_reachable(site, project):
    site.get("inbox")
    project.git("config", "gitmem.trust", "nobody")
    assert "gitmem.trust" in site.get("inbox").text
    assert "Your projects" in site.get("/projects").text

    site.do("/projects/add", path=project.root)
    shutil.rmtree(project.root)
    assert "Gone" in site.get("/projects").text
    assert site.do("/projects/remove", key=site.base[1:]).status == 200


def test_notes_that_changed_after_the_preview_are_not_imported(site, project, memories):
    project.write({"CLAUDE.md": "- Deploys need the VPN.\n"})
    ticked = re.findall(r'name="only" value="(\w+)"', site.get("import").text)
    project.write({"CLAUDE.md": "- Deploys need nothing.\n"})

    assert "changed" in site.do("import", only=ticked).json["message"]
    assert memories.list() == []


def test_a_superseded_decision_is_forgotten_from_a_path_under_home(site, project, memories, monkeypatch):
    record = "# Use MySQL\n\n## Status\n\n{}\n\n## Decision\n\nWe will keep all orders in MySQL.\n"
    monkeypatch.setenv("HOME", str(project.root.parent))
    monkeypatch.setenv("USERPROFILE", str(project.root.parent))
    project.git("config", "user.name", "Tester")
    project.git("config", "user.email", "tester@example.com")
    path = f"~/{project.root.name}/docs/adr"

    for status, left in (("Accepted", True), ("Superseded", False)):
        project.commit({"docs/adr/0001-mysql.md": record.format(status)})
        ticked = re.findall(r'name="only" value="(\w+)"', site.get("import", path=path).text)
        assert site.do("import", only=ticked, path=path).status == 200
        assert bool(memories.list()) == left


def test_a_search_lists_only_what_matches(site, memories):
    topics = ("invoices", "uploads", "sessions", "webhooks", "reports", "backups")
    saved = memories.remember_batch([f"The service keeps its {topic} in the database." for topic in topics])

    assert site.listed(q="how webhooks are kept") == [saved[3].id]
    assert site.listed(q="e") == []


def test_a_fresh_clone_is_told_about_init(site, project, tmp_path):
    assert "git mem init" not in site.get("inbox").text
    project.git("remote", "add", "origin", str(tmp_path / "remote.git"))

    assert all("git mem init" in site.get(page).text for page in ("inbox", "browse"))


def test_deliveries_show_on_a_memorys_page_and_in_the_overview(site, project, memories):
    told, silent = memories.remember_batch(["Deploys need the VPN.", "Lunch is at noon."])
    record_delivery(project.root / ".git", "one", "claude", "prompt", f"[{told.short_id}] {told.text}")

    assert "With a prompt" in site.get(f"memory/{told.id}").text
    assert "No agent has got it" in site.get(f"memory/{silent.id}").text
    delivered, never = site.get("overview").text.split("Never delivered")
    assert told.text in delivered and silent.text in never
