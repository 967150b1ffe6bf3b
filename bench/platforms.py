"""Whether the installer finds a wheel for every dependency, on each platform. Needs uv, and PyPI.

python bench/platforms.py
"""

import os
import subprocess
from pathlib import Path

PLATFORMS = {
    "Linux, x86-64": "x86_64-manylinux_2_28",
    "Linux, Arm": "aarch64-manylinux_2_28",
    "macOS 13, Intel": "x86_64-apple-darwin",
    "macOS 13, Apple silicon": "aarch64-apple-darwin",
    "Windows, x86-64": "x86_64-pc-windows-msvc",
    "Windows, Arm": "aarch64-pc-windows-msvc",
    "Alpine": "x86_64-unknown-linux-musl",
}
PYTHONS = ("3.11", "3.12", "3.13")  # those that the installers accept


def resolve(platform, python, *options):
    project = Path(__file__).parents[1] / "pyproject.toml"
    command = ["uv", "pip", "compile", "-q", "--no-header", "--no-annotate", project, *options]
    command += ["--python-platform", platform, "--python-version", python]
    env = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": "13.0"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    return None if done.returncode else set(done.stdout.split())


def verdict(platform, python):
    """The installer may build from source, so its choice must equal the one that may not."""
    wheels = resolve(platform, python, "--only-binary", ":all:")
    if wheels is None:
        return "no wheels"
    built = resolve(platform, python) - wheels
    return f"builds {', '.join(sorted(built))}" if built else "ok"


if __name__ == "__main__":
    for name, platform in PLATFORMS.items():
        print(f"{name:<26}" + "; ".join(f"{python}: {verdict(platform, python)}" for python in PYTHONS))
