"""Settling in a team that reviews."""

import json
import shlex

from gitmem.sharing import transfer
from gitmem.upkeep.models import readers
from gitmem.upkeep.settling import backlog, cases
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
