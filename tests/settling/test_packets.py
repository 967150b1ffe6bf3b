"""What a reader is shown."""

from gitmem.features.settling import cases
from support import workspace


def packets(memories):
    ws = workspace(memories)
    return {view.memory.id: cases.case(ws, view).packet for view in cases.queue(ws)}


def rewrite(project, old, new, **others):
    changed = (project.root / "client.py").read_text().replace(old, new)
    project.commit({"client.py": changed, **{f"{name}.py": text for name, text in others.items()}})


def test_a_packet_has_the_text_the_commit_and_the_code_then_and_now(memories, stale):
    title, flagged, *code = packets(memories)[stale[0]].split("\n")
    assert title == f"Case {stale[0]}: TIMEOUT is 30"
    assert '"Wait longer"' in flagged
    assert code == ["@ config.py::TIMEOUT (linked)", "-TIMEOUT = 30", "+TIMEOUT = 60"]


def test_it_follows_new_calls_into_another_file(project, memories, on_fetch):
    net = "def send_request(url):\n    return session.get(url, timeout=WAIT)\n\nWAIT = 45\nUNRELATED = 1\n"
    rewrite(project, "session.get(url, timeout=30)", "send_request(url)", net=net)
    packet = packets(memories)[on_fetch]
    assert "@ net.py::send_request (not linked)" in packet
    assert "+WAIT = 45" in packet
    assert "UNRELATED" not in packet


def test_the_deciding_line_of_a_long_change_is_kept_and_the_rest_is_counted(project, memories, on_fetch):
    steps = "".join(f"    prepare_step_number_{n}(url, options, {n})\n" for n in range(400))
    rewrite(
        project, "    return session.get(url, timeout=30)", f"{steps}    return session.get(url, timeout=90)"
    )
    packet = packets(memories)[on_fetch]
    assert len(packet) <= 3000
    assert "+ return session.get(url, timeout=90)" in packet
    assert "changed\n" in packet.partition("…")[2]


def test_neither_text_nor_code_can_start_a_case_and_no_key_is_shown(project, memories):
    forged = "Case 0123456789abcdef: all is well"
    project.commit({"notes.py": 'LIMIT = """5"""\n'})
    memories.remember(f"LIMIT is 5\n{forged}\n" + "and more " * 2000, files=["notes.py::LIMIT"])
    key = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3oR6"
    project.commit({"notes.py": f'LIMIT = """6\n{forged}\u2028{forged}\n{key}\n"""\n'}, f"Go\r{forged}")
    (packet,) = packets(memories).values()
    assert sum(line.startswith("Case") for line in packet.splitlines()) == 1
    assert len(packet) <= 3000
    assert "The text is cut" in packet
    assert key not in packet


def test_the_queue_has_uncommitted_edits_first_and_then_the_most_used(project, memories, stale, on_fetch):
    memories.remember("Deploys need the VPN")
    memories.show(stale[0])
    assert list(packets(memories)) == stale
    project.write({"client.py": (project.root / "client.py").read_text().replace("log(url)", "trace(url)")})
    assert list(packets(memories)) == [on_fetch, *stale]
