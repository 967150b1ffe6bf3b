import json

from gitmem.notes.import_planning import plan_import
from support import workspace

GRAPH = [
    {
        "type": "entity",
        "name": "Billing",
        "entityType": "service",
        "observations": ["Runs at night", "Uses cents"],
    },
    {"type": "entity", "name": "Ledger", "entityType": "database", "observations": []},
    {"type": "entity", "name": "Broken", "entityType": "service", "observations": [3]},
    {"type": "relation", "from": "Billing", "to": "Ledger", "relationType": "writes_to"},
]


def test_the_notes_of_cline_serena_and_kiro_are_found(project, memories):
    steering = "---\ninclusion: fileMatch\nfileMatchPattern: 'api/**'\n---\n# API\n"
    project.commit(
        {
            "memory-bank/techContext.md": "# Tech Context\nWe deploy on Fridays; see progress.md.\n",
            "memory-bank/progress.md": "# Progress\nThe login page is half done.\n",
            ".serena/memories/code_style.md": "Keep functions short.\n",
            ".serena/project.yml": "language: python\n",
            ".kiro/steering/api.md": steering + "Follow #[[file:config.py]] closely.\n",
            ".kiro/specs/login/tasks.md": "- [ ] Write the form\n",
            "memory.jsonl": '{"note": "another program\'s"}\n',
        }
    )
    plan = plan_import(workspace(memories))
    assert {(e.text, e.item.kind, e.item.globs, e.files) for e in plan.new} == {
        ("Tech Context: We deploy on Fridays; see progress.md.", "note", (), ()),
        ("Progress: The login page is half done.", "history", (), ()),
        ("code style: Keep functions short.", "rule", (), ()),
        ("API: Follow #[[file:config.py]] closely.", "rule", ("api/**",), ("config.py",)),
    }
    assert plan.skipped == []


def test_the_graph_of_the_mcp_memory_server(project, memories):
    project.commit({"memory.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, GRAPH)) + "\n{cut off"})
    plan = plan_import(workspace(memories))
    assert [(entry.text, entry.item.tags) for entry in plan.new] == [
        ("Billing: Runs at night", ("service",)),
        ("Billing: Uses cents", ("service",)),
        ("Ledger: database", ("database",)),
        ("Billing writes to Ledger", ()),
    ]
    assert {entry.scope for entry in plan.new} == {"private"}
    assert [skipped.line for skipped in plan.skipped] == [5, 8]
    for content, count in (("\n", 0), (json.dumps(GRAPH[:2], indent=1), 3), (json.dumps(GRAPH[0]) + ",", 2)):
        project.write({"memory.jsonl": content})
        assert len(plan_import(workspace(memories)).new) == count
