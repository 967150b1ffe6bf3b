import subprocess

import pytest

from gitmem import Draft
from gitmem_hooks import git_events, installer

CHANGED = {"config.py": "TIMEOUT = 60\nRETRIES = 3\n"}


def git(project, *args, code=0):
    done = subprocess.run(["git", *args], cwd=project.root, capture_output=True, encoding="utf-8")
    assert done.returncode == code, done.stderr
    return done.stderr


def commit(project, files, *options, code=0):
    project.write(files)
    project.git("add", *files)
    return git(project, "commit", "-qm", "Change", *options, code=code)


@pytest.fixture
def fact(project, memories):
    installer.install(project.root)
    return memories.remember_batch([Draft("TIMEOUT is 30 seconds", files=["config.py"])])[0]


def test_pre_commit_names_what_the_staged_change_outdates_and_only_then(project, fact):
    project.write(CHANGED)
    assert commit(project, {"other.py": "x = 1\n"}) == ""
    assert f"[{fact.short_id}] TIMEOUT is 30" in git(project, "commit", "-qam", "Change")
    assert commit(project, {"config.py": "TIMEOUT = 90\n"}) == ""


def test_strict_stops_the_commit_until_the_memory_is_settled(project, memories, fact):
    project.git("config", "gitmem.strict", "true")
    assert "--no-verify" in commit(project, CHANGED, code=1)
    memories.edit(fact.id, "TIMEOUT is 60 seconds")
    assert commit(project, CHANGED) == ""


def test_a_rule_is_told_as_check_tells_it_and_stops_no_commit(project, memories, fact):
    rule = memories.remember("Keep RETRIES at 3 or less", files=["config.py::RETRIES"], kind="rule").memory
    project.git("config", "gitmem.strict", "true")
    project.write({"config.py": "TIMEOUT = 30\nRETRIES = 9\n"})
    project.git("add", "config.py")
    row = f"[{rule.short_id}] {rule.text} (config.py:2)"
    assert row in project.mem("check", "--staged").stdout
    assert row in git(project, "commit", "-qm", "Try harder")


def test_a_memory_about_unstaged_work_is_not_outdated(project, memories, fact):
    project.write({"new.py": "PORT = 1\n"})
    project.git("add", "new.py")
    project.write({"new.py": "PORT = 2\n"})
    memories.remember_batch([Draft("PORT is 2", files=["new.py"])])
    assert git(project, "commit", "-qm", "Change") == ""


def test_checkout_and_merge_say_in_one_line_what_changed(project, fact):
    assert git(project, "switch", "-qc", "topic") == ""
    commit(project, CHANGED)
    assert git(project, "switch", "-q", "main") == ""
    assert f"1 memory went stale ({fact.short_id})" in git(project, "merge", "-q", "topic")


def test_a_fault_of_ours_is_told_and_stops_nothing(project, fact):
    project.git("config", "gitmem.strict", "perhaps")
    assert "must be true or false" in commit(project, CHANGED)


def test_the_pre_commit_framework_passes_arguments_as_variables(project, fact, monkeypatch):
    installer.uninstall(project.root)
    old, new = project.git("rev-parse", "HEAD"), project.commit(CHANGED)
    for name, value in {"": "1", "_FROM_REF": old, "_TO_REF": new, "_CHECKOUT_TYPE": "1"}.items():
        monkeypatch.setenv(f"PRE_COMMIT{name}", value)
    assert "went stale" in project.mem("hook", "git", "post-checkout").stderr
    installer.install(project.root)
    assert project.mem("hook", "git", "post-checkout").stderr == ""


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_a_rebase_speaks_once_at_its_end(project, fact, backend):
    project.git("switch", "-qc", "topic")
    project.commit({"other.py": "x = 1\n"})
    project.git("switch", "-q", "main")
    project.commit(CHANGED)
    project.git("switch", "-q", "topic")
    said = git(project, "rebase", "-q", backend, "main")
    assert said == f"gitmem: 1 memory went stale ({fact.short_id}); run `git mem settle`\n"
    assert git(project, "commit", "-q", "--amend", "-m", "Reword") == ""
    project.git("switch", "-qc", "behind", "main~")
    assert git(project, "rebase", "-q", backend, "main") == said


def test_worktrees_file_checkouts_and_orphan_branches_are_silent(project, fact):
    assert git(project, "worktree", "add", "-q", "../tree") == ""
    project.write(CHANGED)
    assert git(project, "checkout", "-q", "--", "config.py") == ""
    assert git(project, "checkout", "-q", "--orphan", "new") == ""
    assert git(project, "commit", "-qm", "Start") == ""


def test_only_what_goes_into_the_commit_counts(project, fact):
    project.write({"config.py": "TIMEOUT = 30\nRETRIES = 4\n"})
    project.git("add", "config.py")
    project.write({"config.py": "TIMEOUT = 60\nRETRIES = 4\n"})
    assert git(project, "commit", "-qm", "Half") == ""
    assert fact.short_id in git(project, "commit", "-qm", "By path", "config.py")


def test_pre_commit_follows_a_renamed_file(project, fact):
    project.git("mv", "config.py", "settings.py")
    assert git(project, "commit", "-qm", "Rename") == ""
    assert fact.short_id in commit(project, {"settings.py": "TIMEOUT = 60\nRETRIES = 3\n"}, "--amend")


def test_pre_commit_follows_a_moved_symbol(project, fact):
    project.commit({"config.py": "RETRIES = 3\n", "settings.py": "DEBUG = 1\nTIMEOUT = 30\n"})
    assert fact.short_id in commit(project, {"settings.py": "DEBUG = 1\n"})


def test_a_long_jump_does_not_keep_git_waiting(project, memories, monkeypatch, capsys):
    old = project.commit({"many.py": "".join(f"LIMIT_{n} = 1\n" for n in range(45))})
    memories.remember_batch(Draft(f"LIMIT_{n} is 1", files=[f"many.py::LIMIT_{n}"]) for n in range(45))
    new = project.commit({"many.py": "".join(f"LIMIT_{n} = 2\n" for n in range(45))})
    monkeypatch.chdir(project.root)
    monkeypatch.setattr(git_events, "PATIENCE_SECONDS", 0)

    assert git_events.run("post-checkout", [old, new, "1"]) == 0

    assert (
        capsys.readouterr().err
        == "gitmem: 1 linked file changed; `git mem settle` takes up what went stale\n"
    )
    assert len(memories.check()) == 45
