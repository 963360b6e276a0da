"""Claude Code's own Bash tool, with the hook installed."""

CONVERSATIONS = []
