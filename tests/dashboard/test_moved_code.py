"""A memory whose code has moved is shown, found and confirmed where the code is now."""


def test_a_confirmation_after_a_rename_is_for_the_code_that_was_shown(project, site, memories, stale):
    project.commit({"config.py": None, "settings.py": "TIMEOUT = 60\nRETRIES = 5\n"})
    seen = site.seen(stale[0])
    assert "settings.py::TIMEOUT" in site.get(f"memory/{stale[0].id}").text
    assert stale[0].id in site.listed(file="settings.py")
    project.write({"settings.py": "TIMEOUT = 90\nRETRIES = 5\n"})
    assert site.do("confirm", seen=seen).status == 409

    site.do("confirm", seen=site.seen(stale[0]))
    assert memories.show(stale[0].id)[0].links[0].path == "settings.py"
