"""The library's hints name commands and flags. Where a page has a control for the same thing, name that."""

_BY_WHAT_IT_NAMES = {
    'Give "files"': "Press Edit to link the code that it rests on now, or press Discard.",
    "with -f": "Under Links, name the code that it rests on now. If there is none, press Discard.",
    "git mem restore": "Press Restore on its page first.",
    "--scope private": "Link a tracked file, or choose the scope private for a new memory.",
    "Leave out --scope": "Choose the first option under “Save as”.",
    "--allow-secret": "Say where the secret is kept instead. If it is none, save it in a terminal with --allow-secret.",
    "current folder": "Write a file's path from the repository's root: path, path:10-25 or path::Symbol.",
    "git mem list --all": "Search for it in Browse. If a teammate wrote it, press Pull in Overview.",
    "git mem inbox` lists": "The inbox shows what waits now.",
    "With no path, `git mem import`": "Check the path. Leave it empty to find this project's notes.",
}


def for_page(hint: str) -> str:
    return next((ours for named, ours in _BY_WHAT_IT_NAMES.items() if named in hint), hint)
