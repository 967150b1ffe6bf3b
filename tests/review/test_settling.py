"""Settling in a team that reviews."""

import json
import shlex

from gitmem.sharing import transfer
from gitmem.upkeep.models import readers
from gitmem.upkeep.settling import backlog, cases
from gitmem.upkeep.settling.answering import settle
from gitmem.upkeep.settling.answers import Answer
from support import workspace


def waiting(clone):
    return [view.memory.id for view in cases.queue(workspace(clone.memories))]


def test_a_scheduled_correction_waits_for_its_pull_request(team, author, approved):
    id = approved[0]
    author.write({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    author.land()
    author.mem("init", "--yes")
    transfer.push(workspace(author.memories))
    job = team.clone("Job")
    job.branch()
    job.mem("init", "--yes")
    ws = workspace(job.memories)
    model = "echo " + shlex.quote(json.dumps({"id": id, "verdict": "false", "text": "TIMEOUT is 60 seconds"}))
    list(backlog.work_through(ws, list(cases.queue(ws)), readers.command(ws, model, 60)))
    job.sync()
    transfer.push(workspace(job.memories))
    job.commit()
    job.git("push", "-q", "origin", "feature")

    transfer.pull(workspace(author.memories))
    assert (author.show(id).text, waiting(author)) == ("TIMEOUT is 30 seconds", [])
    author.git("pull", "-q", "origin", "feature")
    author.land()
    assert (author.show(id).text, author.show(id).approved) == ("TIMEOUT is 60 seconds", True)


def test_the_lesson_of_an_abandoned_branch_can_be_kept(author, approved):
    author.branch()
    id = author.remember("Polling the queue was tried, and lost messages")
    author.sync()
    author.commit()
    author.git("switch", "-q", "main")
    author.git("branch", "-D", "feature")
    ws = workspace(author.memories)
    (case,) = (cases.case(ws, view) for view in cases.queue(ws))
    assert "never merged" in case.packet
    settle(ws, [Answer(id, "true")], {id: case.stamp})
    assert (waiting(author), author.show(id).abandoned) == ([], False)
    author.memories.restore(id)
    assert waiting(author) == [id]
