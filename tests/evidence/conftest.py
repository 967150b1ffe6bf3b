import json

import pytest

from gitmem.evidence.anchor import SEVERITY, parse_anchor
from gitmem.evidence.anchoring import make_anchor
from gitmem.evidence.judging import judge


@pytest.fixture(scope="session")
def judged():
    """The finding on a text that was saved against `before`, by way of the anchor's stored form."""

    def judged(path, before, after, text, **cited):
        stored = json.dumps(make_anchor(path, before.encode(), text, **cited).to_json())
        findings = judge(parse_anchor(json.loads(stored)), path, after.encode())
        return max(findings, key=lambda finding: (SEVERITY[finding.state], finding.change != "none"))

    return judged
