import csv
import io

import pytest

from gitmem.collections.lab import notebook, recording
from gitmem.util.errors import InputError
from support import workspace

PLAN = recording.Design("Does a lower rate converge?", "loss under 0.2")


def test_the_criterion_changes_after_a_measurement_only_with_a_reason(memories):
    recording.start(workspace(memories), "lr", PLAN)
    recording.revise(workspace(memories), "lr", recording.Design(criterion="loss under 0.3"))
    recording.measure(workspace(memories), "lr", ["loss=0.35"])

    with pytest.raises(InputError, match="only with a reason"):
        recording.revise(workspace(memories), "lr", recording.Design(criterion="loss under 0.4"))
    series = recording.revise(
        workspace(memories), "lr", recording.Design(criterion="loss under 0.4"), reason="the baseline is 0.5"
    )

    assert [(c.text[-3:], c.after_measuring, c.reason) for c in series.criteria] == [
        ("0.2", False, None),
        ("0.3", False, None),
        ("0.4", True, "the baseline is 0.5"),
    ]


def test_without_a_criterion_a_result_is_only_an_observation(memories):
    recording.start(workspace(memories), "look", recording.Design("What happens?"))
    with pytest.raises(InputError, match="no criterion"):
        recording.conclude(workspace(memories), "look", "met")
    assert recording.conclude(workspace(memories), "look", "Observation").result.verdict == "observation"


def test_a_recipe_takes_the_commit_and_uncommitted_state_from_git(project, memories):
    project.write({"config.py": "TIMEOUT = 31\n"})
    recipe = recording.start(workspace(memories), "lr", PLAN._replace(command="train.py", seed="7")).recipe
    assert recipe[:2] + recipe[3:] == ("train.py", "7", project.git("rev-parse", "HEAD"), True)
    assert "cores" in recipe.machine


def test_a_linked_result_is_a_memory_that_goes_stale_with_its_code(project, memories):
    recording.start(
        workspace(memories), "timeout", recording.Design("Is the timeout long enough?", "no request fails")
    )
    recording.measure(workspace(memories), "timeout", ["failures=0"])
    recording.conclude(
        workspace(memories),
        "timeout",
        "met",
        conclusion="TIMEOUT of 30 is enough",
        files=["config.py::TIMEOUT"],
    )

    (memory,) = memories.recall("is the timeout long enough").memories
    assert memory.kind == "measurement"
    project.write({"config.py": "TIMEOUT = 5\nRETRIES = 3\n"})
    assert [stale.id for stale in memories.check()] == [memory.id]


def test_a_wrong_value_is_superseded_and_kept(memories):
    recording.start(workspace(memories), "lr", PLAN)
    (wrong,) = recording.measure(workspace(memories), "lr", ["loss=35", "epoch=3"])[0].measurements

    series, _ = recording.measure(
        workspace(memories), "lr", ["loss=0.35"], replaces=wrong.id[:6], reason="typo"
    )

    assert [m.values["loss"].value for m in series.measurements] == [35, 0.35]
    assert {name: q.value for name, q in series.latest.items()} == {"loss": 0.35, "epoch": 3}


def test_list_says_what_needs_attention(project, memories):
    recording.start(workspace(memories), "old", PLAN, time="2020-03-05")
    recording.start(workspace(memories), "vague", recording.Design("What happens?"))
    recording.measure(workspace(memories), "vague", ["x=1"])
    recording.start(workspace(memories), "replaced", recording.Design("What happens?"))
    recording.start(workspace(memories), "fine", PLAN._replace(replaces="replaced"))

    found = {series["name"]: series for series in project.json("lab", "list")["series"]}

    assert {name: series["attention"] for name, series in found.items()} == {
        "old": ["quiet"],
        "vague": ["no-result", "no-criterion"],
        "replaced": [],
        "fine": [],
    }
    assert (found["old"]["backdated"], found["old"]["created"][:10]) == (True, "2020-03-05")
    assert found["replaced"]["replaced_by"] == ["fine"]


def test_compared_cells_never_run_as_formulas(project, memories):
    for name, values in {
        "v/lr-1": ["loss=-0.5", "note==1+1"],
        "v/lr-2": ["loss=0.2"],
        "other": ["x=1"],
    }.items():
        recording.start(workspace(memories), name, PLAN)
        recording.measure(workspace(memories), name, values)

    rows = list(csv.reader(io.StringIO(project.mem("lab", "compare", "v/lr-*", "--csv").stdout)))

    assert [row[:1] + row[4:] for row in rows] == [
        ["series", "loss", "note"],
        ["v/lr-1", "-0.5", "'=1+1"],
        ["v/lr-2", "0.2", ""],
    ]


def test_a_bad_row_is_named_and_nothing_is_saved(project, memories):
    recording.start(workspace(memories), "lr", PLAN)
    done = project.mem("lab", "measure", "lr", "--batch", "-", input="loss\n0.3\n0.2\nn/a\n", code=2)
    assert "Line 4" in done.stderr
    assert notebook.one(workspace(memories), "lr").measurements == []


def test_two_clones_measure_offline_and_both_hold_everything(project, tmp_path):
    project.git("clone", "-q", "--bare", ".", str(tmp_path / "remote.git"))
    remote = type(project)(tmp_path / "remote.git")
    clones = [remote.clone(tmp_path / name, name=name) for name in ("One", "Two")]
    for number, clone in enumerate(clones):
        clone.mem("init", "--yes")
        recording.start(workspace(clone.open()), "lr", PLAN)
        recording.measure(workspace(clone.open()), "lr", table=f"run,loss\n{number}0,0.3\n{number}1,0.2\n")

    clones[0].mem("push")
    clones[1].mem("push")
    clones[0].mem("pull")

    first, second = (notebook.one(workspace(clone.open()), "lr") for clone in clones)
    assert first == second
    assert sorted(m.values["run"].value for m in first.standing) == [0, 1, 10, 11]


@pytest.mark.parametrize("change", ["measurement", "criterion"])
def test_a_result_is_outdated_by_what_comes_after_it(memories, change):
    ws = workspace(memories)
    recording.start(ws, "lr", PLAN)
    recording.measure(ws, "lr", ["loss=0.1"])
    assert recording.conclude(ws, "lr", "met").verdict == "met"

    if change == "measurement":
        series, _ = recording.measure(ws, "lr", ["loss=0.9"])
    else:
        series = recording.revise(ws, "lr", recording.Design(criterion="loss under 0.05"), reason="stricter")

    assert (series.status, series.verdict, series.result.outdated) == ("running", None, True)
    assert notebook.compare([series]).rows[0][:3] == ["lr", "running", ""]


def test_a_correction_takes_the_place_of_the_wrong_measurement(memories):
    ws = workspace(memories)
    recording.start(ws, "lr", PLAN)
    series, _ = recording.measure(ws, "lr", table="x\n1\n200\n3\n")

    for value in (20, 2):
        series, _ = recording.measure(ws, "lr", [f"x={value}"], replaces=series.standing[1].id)

    assert [measurement.values["x"].value for measurement in series.standing] == [1, 2, 3]
    assert notebook.compare([series]).rows[0][-1] == 3
