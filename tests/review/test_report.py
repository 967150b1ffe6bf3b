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
        assert (report.added[0].in_section, report.stale[0].in_section) == (in_section, not in_section)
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
    author.add_line("- The token is ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8")
    author.write({"config.py": 'TIMEOUT = """\n```\n<img src=x>\n"""\n'})
    html = MarkdownIt().render(replies.as_markdown(review(workspace(author.memories))))
    assert "@someone" in html and "<img" not in html and "<a " not in html and "<h1" not in html
    assert "ghp_" not in html and "Warning" in html


def test_a_base_that_does_not_exist_is_named(author):
    with pytest.raises(InputError, match="no commit 'nope'"):
        review(workspace(author.memories), "nope")
