trap '{ { command printf '\''%s\0'\'' "${PIPESTATUS[*]}"; command printf '\''%s\0'\'' shellkeep-end; } >>'\''/dev/fd/100'\'' || :; } 2>/dev/null' EXIT
unset BASH_ENV
