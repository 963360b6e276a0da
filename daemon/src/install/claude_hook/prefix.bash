
# Claude Code runs each Bash call, hook and MCP server through this file, as one argument of shell text.
# `shellkeep install claude-hook` writes it. shellkeep starts only after a command has failed, so it cannot keep one
# from running, or change its exit status.

# The -p above skips BASH_ENV and exported functions, which are meant for the command.
set +p
shellkeep_text=${1-$SHELLKEEP_PREFIX_TEXT}
unset SHELLKEEP_PREFIX_TEXT

if [[ -f /dev/fd/1 || $shellkeep_text == *'eval '*' && pwd -P '* ]]; then
    # A Bash call. Claude Code has set SHELL to the shell that it chose.
    shellkeep_shell=("$SHELL" -c)
elif [[ $CLAUDE_PID ]]; then
    # A hook, which Claude Code gives to sh.
    shellkeep_shell=(/bin/sh -c)
else
    # An MCP server. Unlike some kinds of sh, bash passes on variables with names such as `a.b`.
    shellkeep_shell=("$BASH" --norc -p -c)
fi
[[ $shellkeep_kept ]] && shellkeep_shell=("${shellkeep_kept[@]}")
[[ -f /dev/fd/1 && -x $shellkeep_program ]] || exec "${shellkeep_shell[@]}" "$shellkeep_text"

# Start again without the text as an argument, or `ps` and `pgrep -f` would show the command once more for each process.
(($#)) && SHELLKEEP_PREFIX_TEXT=$1 exec "$BASH" -p "$0"

# The command writes straight to Claude Code's file. All that is caught is bash's remark on a death by signal, which
# tells that from an exit code over 128. Bash makes the remark only in a subshell of the substitution.
exec 18>&1 19>&2
shellkeep_remark=$( ("${shellkeep_shell[@]}" "$shellkeep_text" >&18 2>&19 18>&- 19>&-; exit) 2>&1; exit)
shellkeep_status=$?
((shellkeep_status)) || exit 0
exec 2>/dev/null
"$shellkeep_program" hook-failure -- "$shellkeep_status" "$shellkeep_text" </dev/null
if [[ $shellkeep_remark ]] && ((shellkeep_status > 128)); then
    ulimit -c 0
    kill -n $((shellkeep_status - 128)) $$
fi
exit "$shellkeep_status"
