from gitmem.git import user_files
from gitmem.sharing import projects
from gitmem.util import damaged_files
from gitmem.util.places import user_data_dir


def test_a_project_is_listed_once_and_removing_the_last_leaves_no_file(project):
    project = project.root
    assert projects.add(project)
    assert not projects.add(project / ".." / project.name)
    assert projects.listed() == [("project", project, True)]

    assert projects.remove(project)
    assert not projects.remove(project)
    assert not user_data_dir().exists()


def test_projects_with_one_folder_name_are_told_apart(tmp_path):
    for path in ("work/api", "home/api", "home/site"):
        projects.add(tmp_path / path)

    assert [(found.name, found.exists) for found in projects.listed()] == [
        ("home/api", False),
        ("site", False),
        ("work/api", False),
    ]


def test_a_linked_worktree_counts_as_its_main_one(project, tmp_path):
    project.git("worktree", "add", "-q", tmp_path / "side")

    projects.add(tmp_path / "side")

    assert [found.path for found in projects.listed()] == [project.root]


def test_a_damaged_list_is_named_and_kept(project):
    project = project.root
    path = user_data_dir() / projects.STATE
    user_files.write(path, '{"projects": [')

    assert projects.add(project)
    assert path.with_suffix(".damaged").read_text() == '{"projects": ['
    assert "projects.json was damaged" in damaged_files.take_notices(path.parent)[0]
