import shutil

from gitmem.sharing import projects
from support import Project


def test_each_project_is_judged_by_its_own_checkout(project, tmp_path, scratch_home):
    shop, gone = Project.create(tmp_path / "shop"), Project.create(tmp_path / "gone")
    here = project.open().remember("The request TIMEOUT is 30 seconds.", files=["config.py::TIMEOUT"]).memory
    there = shop.open().remember("Checkout requests have a timeout of one minute.").memory
    mine = shop.open().remember("I give every request a timeout.", scope="user").memory
    for listed in (project, shop, gone):
        projects.add(listed.root)
    shutil.rmtree(gone.root)
    project.write({"config.py": "TIMEOUT = 60\n"})

    found = Project(scratch_home).json("recall", "request timeout", "--all-projects", "--min-score", "0")

    assert sorted(memory["id"] for memory in found["memories"]) == sorted([there.id, mine.id])
    assert {memory["id"]: memory["project"] for memory in found["memories"]}[there.id] == "shop"
    assert [(memory["id"], memory["project"]) for memory in found["withheld"]] == [(here.id, "project")]
    assert "git mem projects remove gone" in found["notice"]


def test_the_limit_is_for_all_projects_together(project, tmp_path):
    shop = Project.create(tmp_path / "shop")
    project.open().remember("Deploys are announced in the chat.")
    best = shop.open().remember("Deploys need the VPN.").memory
    projects.add(shop.root)

    said = project.mem("recall", "do deploys need a VPN", "--all-projects", "-n", "1").stdout

    assert said == f"shop ({shop.root}):\n[{best.short_id}] Deploys need the VPN.\n"
