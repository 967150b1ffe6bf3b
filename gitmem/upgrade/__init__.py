"""One-time migrations from the first release. Nothing else knows its forms."""

# What it had agents' hooks run. `connect` and `doctor --fix` replace that.
FORMER_HOOK_COMMAND = r"""(PATH="\$PATH":('[^']*'|\S+) )?git mem hook( ; exit 0)?"""
