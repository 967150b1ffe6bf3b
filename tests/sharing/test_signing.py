"""A remote that verifies every new commit, and real SSH signatures."""

import shutil
import subprocess

import pytest

from gitmem import GitmemError
from gitmem.setup import doctor
from support import workspace

pytestmark = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")

DEMAND_SIGNATURES = """while read old new ref; do
  for commit in $(git rev-list $new --not --all); do
    git verify-commit $commit 2>/dev/null || { echo "Commit must be signed" >&2; exit 1; }
  done
done"""


@pytest.fixture
def team(team):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", team.folder / "key"], check=True)
    (team.folder / "signers").write_text(f"* {(team.folder / 'key.pub').read_text()}")
    team.remote.git("config", "gpg.ssh.allowedSignersFile", str(team.folder / "signers"))
    team.remote.hook("pre-receive", DEMAND_SIGNATURES)
    return team


def start_signing(team, clone):
    """Returns a function that counts the signer's calls."""
    log = clone.root / ".git/signed"
    log.touch()
    clone.hook("signer", f'echo >> "{log}"; exec ssh-keygen "$@"')
    clone.git("config", "gpg.format", "ssh")
    clone.git("config", "gpg.ssh.program", str(clone.root / ".git/hooks/signer"))
    clone.git("config", "user.signingKey", str(team.folder / "key"))
    clone.git("config", "commit.gpgSign", "yes")
    return lambda: len(log.read_text())


def test_a_push_signs_once_and_a_save_never(team):
    author = team.join("Author", hooks=True)
    calls = start_signing(team, author)
    author.save("one"), author.save("two")
    assert calls() == 0
    assert "pushed 2 memories" in author.run("push")
    author.push()
    assert calls() == 1 and team.remote.tip() == author.tip()


def test_merges_and_purges_are_signed_too(team, author, teammate):
    start_signing(team, author), start_signing(team, teammate)
    leak, _ = author.save("a leaked word"), teammate.save("two")
    author.push(), teammate.push(), author.save("three"), author.push()
    assert author.purge(leak).pushed == ["origin"]
    teammate.save("four"), teammate.push(), author.pull()
    assert author.texts() == teammate.texts() == ["four", "three", "two"]
    assert not team.remote.reaches("a leaked word") and not author.stores("a leaked word")
    assert author.git("fsck", "--no-dangling") == author.git("gc", "-q") == ""


def test_a_refusal_says_how_to_sign_and_doctor_names_it_until_then(team, author):
    author.save("one")
    with pytest.raises(GitmemError, match="must be signed") as raised:
        author.push()
    check = doctor.remote(workspace(author.memories))
    assert check.status == "fault" and "commit.gpgSign" in check.fix and check.fix == raised.value.hint
    start_signing(team, author), author.push()
    assert doctor.remote(workspace(author.memories)).status == "ok"


def test_a_broken_signer_stops_nothing_where_no_signature_is_needed(team, author):
    start_signing(team, author)
    team.remote.hook("pre-receive", "exit 0"), (team.folder / "key").unlink()
    author.save("one")
    assert len(author.push().sent) == 1
