import pytest
from markdown_it import MarkdownIt

from gitmem.review import replies
from gitmem.review.report import review
from gitmem.util.errors import InputError
from support import workspace


def groups(report):
    return {
        name: [item.id for item in getattr(report, name)] for name in ("added", "changed", "retired", "stale")
    }


def test_it_reports_the_same_before_and_after_sync(author, approved):
    timeout, vpn = approved
    retries = author.remember("RETRIES is 3", "config.py::RETRIES")
    author.sync()
    author.land()
    author.branch()
    author.write({"config.py": "TIMEOUT = 60\nRETRIES = 5\n"})
    author.memories.edit(retries, "RETRIES is 5")
    author.memories.forget(vpn, reason="we have none")
    added = author.remember("Builds use Bazel")
    author.memories.remember("Mine alone", files=["config.py"], scope="private")
    for in_section in (False, True):
        report = review(workspace(author.memories))
        assert groups(report) == {
            "added": [added],
            "changed": [retries],
            "retired": [vpn],
            "stale": [timeout],
        }
        assert report.added[0].in_section == in_section
        text = replies.as_text(report)
        for words in (
            "-TIMEOUT = 30",
            "+TIMEOUT = 60",
            "was: RETRIES is 3",
            "+RETRIES = 5",
            "forgotten: we have none",
        ):
            assert words in text
        author.sync()


def test_markdown_is_inert_and_shows_no_secret(author, approved):
    author.branch()
    author.remember("@someone <img src=x> [a](http://b) `` ` \n# Heading")
    author.write({".gitmem/a.txt": "The token is ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"})
    author.write({"config.py": 'TIMEOUT = """\n```\n<img src=x>\n"""\n'})
    html = MarkdownIt().render(replies.as_markdown(review(workspace(author.memories))))
    assert "@someone" in html and "<img" not in html and "<a " not in html and "<h1" not in html
    assert "ghp_" not in html and "Warning" in html


def test_a_base_that_does_not_exist_is_named(author):
    with pytest.raises(InputError, match="no commit 'nope'"):
        review(workspace(author.memories), "nope")


def test_it_shows_what_the_branch_confirmed_with_the_diff(author, mate, approved):
    author.branch()
    author.write({"config.py": "TIMEOUT = 5\nRETRIES = 3\n"})
    author.memories.confirm(approved[0])
    author.commit_with_hook()
    mate.git("pull", "-q", str(author.root), "feature")
    mate.take_ref(author)
    report = review(workspace(mate.memories))
    assert [item.id for item in report.confirmed] == [approved[0]] and not report.stale
    assert "+TIMEOUT = 5" in replies.as_markdown(report) and "line=1" in replies.as_annotations(report)
    mate.land()
    mate.commit({"config.py": "TIMEOUT = 5\nRETRIES = 4\n"})
    assert "changes no memory" in replies.as_text(review(workspace(mate.memories)))


def test_a_rule_is_told_whole_on_the_line_that_touches_it_or_rings_its_guard(author, approved):
    text = "Never lower RETRIES below 3, " + "since the gateway drops calls, " * 20 + "ever"
    rule = author.remember(text, "config.py::RETRIES", kind="rule")
    guard = author.remember("Use aware times", kind="rule", on_code=["utcnow("])
    author.commit_with_hook()
    author.land()
    author.branch()
    author.commit({"config.py": "TIMEOUT = 30\nRETRIES = 0\n", "clock.py": "\n\nutcnow()\n"})
    report = review(workspace(author.memories))
    assert {item.id: item.places for item in report.rules} == {
        rule: (("config.py", 2),),
        guard: (("clock.py", 3),),
    }
    assert not report.stale
    assert f"file=config.py,line=2,title=This touches rule {rule[:8]}::{text}" in replies.as_annotations(
        report
    )
