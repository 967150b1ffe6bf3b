"""A rule that was merged holds, whatever became of its code on the way."""


def test_a_rule_whose_code_changed_before_the_squash_reaches_the_team(team, author, mate):
    author.git("branch", "release")
    author.branch()
    author.write({"pay.py": "LIMIT = 5\n"})
    rule = author.remember("Keep LIMIT below 10", "pay.py::LIMIT", kind="rule")
    author.commit_with_hook({"pay.py": "LIMIT = 7\n"})
    author.merge()
    mate.git("pull", "-q", "origin", "main")
    mate.take_ref(author)
    assert mate.show(rule).freshness == "touched"
    mate.git("switch", "-qc", "old", "HEAD~")
    assert mate.show(rule).freshness == "elsewhere"
