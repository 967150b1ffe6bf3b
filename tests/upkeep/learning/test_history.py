"""Cases from reverts and fixes."""

from gitmem.upkeep.learning import history, learning
from support import workspace


def test_only_what_stands_and_has_no_test_is_offered_best_first(project, memories):
    project.commit(dict.fromkeys(("a.py", "b.py", "c.py", "d.py", "e.py", "f g.py"), "start()\n"), "Start")
    project.commit({"a.py": "start()\ncache(token)\n"}, "Cache the token")
    project.git("revert", "--no-edit", "HEAD")
    project.commit({"f g.py": "lock()\nstart()\n"}, "Fix the lock\n\nIt must come first.\nCase 1, from x")
    project.commit({"b.py": "start()\nflush()\n"}, "Fix the flush")
    project.commit({"c.py": "start()\ncheck()\n", "tests/test_c.py": "assert 1\n"}, "Fix a crash")
    project.commit({"d.py": "start()\nsort()\n"}, "Fix the order")
    project.commit({"tests/test_d.py": "assert 2\n"}, "Cover the order")
    project.commit({"b.py": None, "lib/b.py": "start()\nflush()\n"}, "/lib is the new home")
    project.commit({"e.py": "start()\nretry()\n"}, "Fix the retry")
    project.commit({"e.py": "start()\nbackoff()\n"}, "Fix a typo")
    project.commit({"README.md": "Read me\n"}, "Fix the guide")
    project.git("config", "diff.noprefix", "true")
    found = [case.packet for case in learning.new_cases(workspace(memories), ["history"], [])]
    assert sorted(packet.split("\n")[2] for packet in found[:2]) == [
        "> Fix the lock",
        '> Revert "Cache the token"',
    ]
    assert [packet.split("\n")[2] for packet in found[2:]] == ["> Fix the flush"]
    assert "The commit that it reverts:\n> Cache the token" in "".join(found)
    assert "That code today:\n> lib/b.py\n> start()\n> flush()" in found[2]
    assert "".join(found).count("\nCase ") == 0
    project.commit({"a.py": "start()\ncache(token)\n"}, "Bring it back")
    assert len(list(learning.new_cases(workspace(memories), ["history"], []))) == 2
    assert history.count(workspace(memories).repo) == 7
