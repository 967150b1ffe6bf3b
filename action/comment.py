"""Keeps the report in one comment on the pull request. Given the report as Markdown and as JSON."""

import itertools
import json
import os
import sys
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

MARK = "<!-- gitmem:review -->\n"
PAGE = 100
MEMBERS = ("OWNER", "MEMBER", "COLLABORATOR")


def call(method: str, path: str, body: str | None = None) -> Any:
    request = Request(
        f"{os.environ['GITHUB_API_URL']}/{path}",
        data=None if body is None else json.dumps({"body": body}).encode(),
        headers={"Authorization": f"Bearer {os.environ['TOKEN']}", "Content-Type": "application/json"},
        method=method,
    )
    with urlopen(request, timeout=60) as response:
        return json.load(response)


def is_trusted(comment: dict[str, Any]) -> bool:
    """Anyone can type the mark, and could then rewrite what we put in their comment."""
    user = comment["user"]
    if "author_association" in comment or "type" in user:
        return user.get("type") == "Bot" or comment["author_association"] in MEMBERS
    # Gitea says neither. Its built-in users, such as the one for actions, have negative ids.
    return bool(user["id"] < 0 or user["id"] == call("GET", "user")["id"])


def earlier_comment(comments: str) -> dict[str, Any] | None:
    seen = set()
    for page in itertools.count(1):
        found: list[dict[str, Any]] = call("GET", f"{comments}?per_page={PAGE}&page={page}")
        for comment in found:
            if comment["body"].startswith(MARK) and is_trusted(comment):
                return comment
        # Gitea gives every comment on every page.
        if len(found) < PAGE or found[0]["id"] in seen:
            break
        seen.add(found[0]["id"])
    return None


def main(markdown: Path, report: Path) -> None:
    issues = f"repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    body, comments = MARK + markdown.read_text(encoding="utf-8"), f"{issues}/{os.environ['NUMBER']}/comments"
    has_news = any(value for value in json.loads(report.read_bytes()).values() if isinstance(value, list))
    try:
        earlier = earlier_comment(comments)
        if earlier:
            if earlier["body"].strip() != body.strip():
                call("PATCH", f"{issues}/comments/{earlier['id']}", body)
        elif has_news:
            call("POST", comments, body)
    except OSError as error:
        if isinstance(error, HTTPError) and error.code in (403, 404):
            print("The token may not comment, as on a fork's pull request. The report is in the job summary.")
        else:
            print(f"::warning::The comment was not updated ({error}). The report is in the job summary.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
