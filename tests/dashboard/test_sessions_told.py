from hooks.test_agent_events import use


def test_the_overview_says_what_a_session_was_told_and_links_it(project, memories, site):
    memory = memories.remember("TIMEOUT is 30", files=["config.py"]).memory
    use(project)
    page = site.get("overview").text
    assert "claude-code" in page and "1 memory with a file" in page
    assert f"/memory/{memory.short_id}" in page
    assert "TIMEOUT is 30" in site.get(f"memory/{memory.short_id}").text
