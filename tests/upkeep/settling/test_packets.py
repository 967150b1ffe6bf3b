"""What a reader is shown."""

from gitmem.upkeep.settling import cases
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


def packet_after(project, memories, text, link, before, after):
    project.commit(before)
    memories.remember(text, files=[link])
    project.commit(after)
    (packet,) = packets(memories).values()
    return packet


def test_a_default_export_is_found_by_the_name_of_its_file(project, memories):
    send = "function send(config) {\n  %s;\n  return open(config);\n}\n"
    steps = "".join(f"  config.step{n} = {n};\n" for n in range(20))
    before = {"send.js": send % "config.header = basic(config.auth)"}
    after = {
        "send.js": send % "config = resolveConfig(config)",
        "resolveConfig.js": f"export default (config) => {{\n{steps}  config.header = bearer(config.auth);\n}}\n",
    }
    packet = packet_after(project, memories, "auth is sent as basic", "send.js::send", before, after)
    assert "bearer(config.auth)" in packet
    assert "resolveConfig(config)" in packet


def test_a_name_of_the_text_outweighs_common_names_that_moved(project, memories):
    before = {"dirs.py": 'def cache():\n    return read_env("APP_CACHE")\n\ndef start():\n    pass\n'}
    others = "".join(f'def app_cache_{n}():\n    return read_env("place", overrides)\n\n' for n in range(6))
    after = {"dirs.py": 'def start():\n    use(environ["APP_CACHE"])\n', "others.py": others}
    packet = packet_after(project, memories, "APP_CACHE overrides the place", "dirs.py::cache", before, after)
    assert 'environ["APP_CACHE"]' in packet


def test_a_changed_constant_that_the_linked_code_uses_is_shown(project, memories):
    code = 'RE_CODE = "%s"\n\ndef split(text):\n    found = RE_CODE.split(text)\n    return %s\n'
    before, after = {"ansi.py": code % ("a+", "drop(found)")}, {"ansi.py": code % ("b+", "found")}
    packet = packet_after(project, memories, "Unknown escapes are dropped", "ansi.py::split", before, after)
    assert '+RE_CODE = "b+"' in packet


def test_a_string_is_followed_from_a_long_body_into_a_data_file(project, memories):
    others = "".join(f'    mapping.insert("*.kind{n}", "Files of kind {n}")\n' for n in range(150))
    before = {"kinds.py": f'def builtin():\n    mapping.insert("*.h", "C++")\n{others}'}
    after = {"kinds.py": "def builtin():\n    return load()\n", "cpp.toml": '[kinds]\n"C" = ["*.h"]\n'}
    text = "The mapping takes .h files as C++"
    packet = packet_after(project, memories, text, "kinds.py::builtin", before, after)
    assert '"C" = ["*.h"]' in packet
    assert "return load()" in packet


def test_other_code_is_compared_with_the_old_commit_though_the_link_has_moved(project, memories):
    code = "WAIT = %d\n\ndef fetch(url):\n    log(url)\n    check(url)\n    return get(url, WAIT, tries=%d)\n"
    before, after = {"old.py": code % (30, 3)}, {"old.py": "", "new.py": code % (45, 4)}
    packet = packet_after(project, memories, "fetch has 3 tries", "old.py::fetch", before, after)
    assert "+WAIT = 45" in packet
