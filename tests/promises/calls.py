"""One use of each flag that the tour lacks, and of each MCP tool with each of its arguments.

They run in order, in the tour's project. Each `{id}` is a new memory, and `{stale}` one whose code has changed.
"""

COMMAND_LINES = """
import CLAUDE.md --scope team --move --all --full --allow-secret --dry-run
recall vpn -n 2 -k workflow -t ops -f config.py --scope team --author Author --agent cli --full --all
recall vpn --as-of 2099-01-01 --min-score 0 --why
remember "Builds are cached" --when "a slow build" --replaces {id} --everywhere --allow-secret
remember "Use UTC" -k rule --glob "*.py" --on-command "date -R" --on-code "utcnow(" --until 2099-01-01
show {id} --full
list -n 2 -k workflow -t ops -f config.py --scope team --author Author --agent cli --all
check --staged
settle --answers empty.jsonl --dry-run
settle {stale} --with "git stripspace" --timeout 30 --scope team -n 1
settle --endpoint --scope user
settle --when
confirm {stale} --reason "Read again"
edit {id} "RETRIES stays small" -f config.py --reason Clearer --everywhere --allow-secret
replace {id} {id} --everywhere
forget {id} --everywhere
restore {id} --reason "Still true"
sync --all
sync --folder
sync --check
review --format markdown --head faster
review --reject {proposed}
init --remote origin --as-ref --dry-run
init --as-branch --dry-run
init --scope user --remote {empty_remote} --yes
push --scope team --all
pull --scope team
export --scope team
purge {id} --dry-run
purge --incoming --yes
move {id} --scope private --allow-secret
resolve {id} {id} --reason "The newer one"
consolidate {id} {id} --text "Two facts in one"
consolidate -k note -t ops --scope team --threshold 0.9
consolidate --archive
graph link {id} supports {id} --reason "Measured"
graph show {id} --depth 1 --mermaid
graph unlink {related} --relation depends-on
backup create ../team-backup --scope team
backup restore ../team-backup --scope team
session start "Try the flags" --scope private
session summary --goal "Try the flags" --next "Use them" --scope private
session prompt "Which flags are there?" --scope private
session list -n 1
distill {id} --with {model} --timeout 30
collide {id} {id} --with {model} --timeout 30
judge {id} {id} --with {model} --timeout 30
dream --scope user --with {model} --timeout 30
learn --from CLAUDE.md --with {model} --timeout 30 -n 1 --dry-run
learn --from sessions --endpoint
inbox -n 1
inbox accept {proposal} --text "Shelves hold spare parts"
inbox undo
inbox reject --all
collide {id} {id} --with {model}
inbox accept --all
stats -n 1
explain {id} --prompt "Where are the spare parts?"
explain {id} --file config.py
explain {id} --error "KeyError: shelf"
topics --page 1 -k note --scope team --author Author --agent cli
topics --archive
label {id} --untag ops --when "a deploy fails"
label {id} -k rule --glob "*.py" --on-command "git push --force" --on-code "utcnow(" --until 2099-01-01
prune --apply
archive add "Cap retries" --source 10.1000/185 --evidence full -k method -t net --scope team --allow-secret
archive add "Cap retries at 3" --source 10.1000/185 --evidence full --replaces {finding}
archive recall retries -n 1 -k method -t net --scope team --full --all --min-score 0
archive list --source 10.1000/182 -n 1 -k method -t net --scope team --all
guest add bare {remote} --no-code
lab new net/2 --question "Faster?" --criterion "Under 2 s" --seed 1 --cite {id} --scope team --time 2026-01-02
lab new net/3 --question "Faster still?" --replaces net/2
lab edit net/3 --question "Fast?" --command ping --seed 2 --machine server --status running --reason Moved
lab edit net/3 --replaces net/1
lab measure net/2 --batch latency.csv --decimal point --reason "First run" --time 2026-01-03
lab result net/2 --verdict met --conclusion "It is fast" -f config.py --time 2026-01-04
lab show net/2 --full
lab list --quiet-days 1
lab compare --csv
setup claude-code --project --dry-run
connect cursor --project --dry-run
connect cursor --remove --yes
doctor --fix
uninstall --all-projects --delete-memories --dry-run
"""

_READ = {"source": "10.1000/183", "evidence": "full"}
_GUARDS = {"globs": ["*.py"], "on_command": ["git push -f"], "on_code": ["force("], "until": "2099-01-01"}
# Every tool also gets `cwd`.
TOOL_CALLS = [
    ("context", {"paths": ["config.py"]}),
    ("conflicts", {"id": "{id}"}),
    ("resolve", {"keep": "{id}", "other": "{id}", "both": True}),
    ("remember", {"text": "RETRIES is small", "files": ["config.py"], "when": "calls fail", "kind": "note"}),
    ("remember", {"text": "Tests run nightly", "tags": ["ci"], "replaces": "{id}", "scope": "team"}),
    ("remember", {"text": "Never force a push", "kind": "rule", **_GUARDS}),
    ("show", {"ids": ["{id}"], "full": True}),
    ("explain", {"id": "{id}"}),
    ("check", {}),
    ("confirm", {"id": "{stale}", "files": ["config.py"]}),
    ("replace", {"old": "{id}", "new": "{id}", "reason": "Newer"}),
    ("forget", {"id": "{id}", "reason": "Wrong", "undo": False}),
    ("recall", {"query": "vpn", "limit": 2, "kind": "workflow", "tag": "ops", "file": "config.py"}),
    ("sync", {}),
    ("settle", {"answers": [], "when": False}),
    ("consolidate", {"kind": "note", "tag": "ops", "threshold": 0.9, "archive": False}),
    ("merge", {"ids": ["{id}", "{id}"], "text": "Two more facts in one"}),
    ("timeline", {"id": "{id}"}),
    ("graph", {"id": "{id}", "depth": 1}),
    ("link", {"source": "{id}", "relation": "supports", "target": "{id}", "undo": False}),
    ("session", {"action": "prompt", "text": "Which tools are there?"}),
    ("summary", {"goal": "Try the tools", "findings": ["They answer"], "next_steps": ["Use them"]}),
    ("session_list", {"limit": 1}),
    ("inbox", {}),
    ("think", {"task": "distill", "ids": ["{id}"], "limit": 1}),
    ("propose", {"task": "collide", "ids": ["{id}", "{id}"], "answer": {"insight": "Odd"}, "model": "tiny"}),
    ("decide", {"ids": ["{proposal}"], "accept": False}),
    ("topics", {"page": 1, "author": "Author", "agent": "cli", "archive": False}),
    ("label", {"ids": ["{id}"], "kind": "pitfall", "tags": ["ci"], "untag": ["ops"], "when": "CI fails"}),
    ("label", {"ids": ["{id}"], **_GUARDS}),
    ("stats", {}),
    ("learn", {"answers": []}),
    ("reinforce", {"ids": ["{id}"]}),
    ("prune", {"apply": False}),
    ("archive_add", {"text": "Caps help", **_READ, "kind": "finding"}),
    ("archive_add", {"text": "Caps help a lot", **_READ, "tags": ["net"], "replaces": "{finding}"}),
    ("archive_recall", {"query": "caps", "limit": 1, "kind": "finding", "tag": "net"}),
    ("archive_source", {"source": "10.1000/183"}),
    ("lab_new", {"name": "disk/1", "question": "How full?", "criterion": "Under half", "command": "df"}),
    ("lab_new", {"name": "disk/2", "question": "Now?", "seed": "1", "cites": ["{id}"], "replaces": "disk/1"}),
    ("lab_edit", {"name": "disk/2", "criterion": "Under a third", "status": "running", "reason": "Stricter"}),
    ("lab_measure", {"name": "net/1", "values": ["latency=3s"], "replaces": "{measured}", "reason": "Typo"}),
    ("lab_result", {"name": "net/1", "verdict": "met", "conclusion": "Fast enough", "files": ["config.py"]}),
    ("lab_show", {"name": "disk/2"}),
    ("lab_list", {"pattern": "disk/*", "compare": True}),
]
