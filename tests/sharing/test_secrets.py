"""Secrets are refused on every path in. The samples are put together here, so that no scanner takes them for real."""

import json

import pytest

from gitmem import Draft
from gitmem.core.secrets import find_secret, named, secret_values
from gitmem.util.errors import SecretError
from sharing.team import Clone

NOISE = "q7Zr2Lm9Xw4Tb8Kc1Vn6Hs3Jd5Pf0Gy" * 4
TOKEN = "ghp_" + NOISE[:36]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"Use {TOKEN}.", "GitHub"),
        ("id=AKIA" + NOISE[:16].upper(), "AWS"),
        ("`sk-ant-api03-" + NOISE + "`", "Anthropic"),
        ("sk-proj-" + NOISE, "OpenAI"),
        ("xoxb-" + "1234567890-" + NOISE[:24], "Slack"),
        ("sk_live_" + NOISE[:24], "Stripe"),
        ("AIza" + NOISE[:35], "Google"),
        ("-----BEGIN RSA " + f"PRIVATE KEY-----\r\n{NOISE}", "private key"),
        (f"eyJ{NOISE[:20]}.eyJ{NOISE[:30]}.{NOISE[:40]}", "Web Token"),
        ("postgres://app:" + "s3cr3tpw@db.internal/app", "URL"),
        ("The staging password is " + "Tr0ub4dor&3", "password"),
        ("DB_PASSWORD=" + "hunter2hunter2", "password"),
        ("Authorization: Bearer " + NOISE[:32], "authorization"),
        ("aws_secret_access_key = " + NOISE[:40], "key or token"),
    ],
)
def test_secrets_are_recognised(text, kind):
    assert kind in find_secret(text)


@pytest.mark.parametrize("rule", named.RULES, ids=lambda rule: rule.example)
def test_each_rule_catches_its_example(rule, monkeypatch):
    monkeypatch.setattr(named, "RULES", [rule])
    value = NOISE[:24] if rule.looks_real is named.is_random else "Maple7Tractor"
    assert find_secret(rule.example.replace("VALUE", value)) == rule.kind
    assert find_secret(rule.example.replace("VALUE", "<value>")) is None


@pytest.mark.parametrize(
    "form",
    [
        "the password for staging is {word}",
        "Run it with --password {word}.",
        "curl \\\r\n  -u user:{word} https://example.com",
        "Server=db;Uid=app;Pwd={word};",
        "AZURE_OPENAI_KEY={hex}",
        "SECRET_KEY_BASE={hex}",
        "Authorization: Token {hex}",
    ],
)
def test_ordinary_forms_are_refused_and_a_purge_gets_the_value(form):
    values = {"word": "hollowPine88", "hex": "9f2c4e7a1b8d03f6" * 2}
    (value,) = secret_values(form.format(**values))
    assert value in values.values()


@pytest.mark.parametrize(
    "text",
    [
        "The password is hashed with argon2id, and tokens expire after 15 minutes",
        "GitHub tokens start with ghp_, and OpenAI keys with sk-",
        "Set API_KEY=$OPENAI_API_KEY; the password is stored in 1Password",
        "password: os.environ['DB_PASSWORD']",
        "Connect with postgres://postgres:postgres@localhost:5432/test or https://user:<token>@host/repo",
        "Send Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
        "The token is refreshAccessTokenIfNeeded's return value",
        "Fixed in 2ac89889f4cc330eabd50f295dcef02828522c69; risk-assessment-of-the-whole-deployment-pipeline",
        "A file that starts with -----BEGIN PRIVATE KEY----- is PKCS#8",
        "The secret is base64-encoded-before-storage",
        "password: bcrypt12rounds is the hasher name",
        "The commit that fixed the token refresh is 2ac89889f4cc330eabd50f295dcef02828522c69",
        f"The cache key is {NOISE[:32]}",
        {"key": NOISE[:32]},
        {"anchor": {"regions": [f"..pW {NOISE[:20]}"]}},
    ],
)
def test_ordinary_talk_is_accepted(text):
    assert find_secret(text) is None


def test_the_library_writes_nothing(project, memories):
    id = memories.remember("harmless").memory.id
    for attempt in (
        lambda: memories.remember(TOKEN),
        lambda: memories.remember(TOKEN, scope="private"),
        lambda: memories.remember("tagged", tags=[TOKEN]),
        lambda: memories.remember_batch([Draft("fine"), Draft("in a session", session=TOKEN)]),
        lambda: memories.edit(id, TOKEN),
        lambda: memories.forget(id, reason=TOKEN),
    ):
        with pytest.raises(SecretError, match="GitHub token") as raised:
            attempt()
        assert NOISE[:12] not in raised.value.message + raised.value.hint
    assert [memory.text for memory in memories.list()] == ["harmless"]
    assert not Clone(project.root).stores(TOKEN)


@pytest.mark.parametrize("path", ["remember", "edit", "batch", "import"])
def test_each_command_refuses_and_can_be_overridden(project, path):
    clone, text = Clone(project.root), f"The documentation's sample token is {TOKEN}"
    project.write({"notes.md": f"- {text}\n", "batch.jsonl": json.dumps({"text": text})})
    command = {
        "remember": ["remember", text],
        "edit": ["edit", clone.save("harmless"), text],
        "batch": ["remember", "--batch", "batch.jsonl"],
        "import": ["import", "notes.md", "--yes"],
    }[path]
    done = project.mem(*command, code=0 if path == "import" else 2)
    assert "GitHub token" in done.stdout + done.stderr and TOKEN not in done.stdout + done.stderr
    assert not clone.stores(TOKEN)
    project.mem(*command, "--allow-secret")
    assert text in clone.texts()


def test_an_agent_is_refused_and_told_how_a_person_can_override(project):
    with project.mcp() as client:
        reply = client.call("remember", text=f"Deploy with {TOKEN}", error=True)
    assert "GitHub token" in reply and "--allow-secret" in reply and TOKEN not in reply
    assert not Clone(project.root).stores(TOKEN)
