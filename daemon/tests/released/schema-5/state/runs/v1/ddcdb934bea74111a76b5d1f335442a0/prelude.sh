trap '{ set -- "shellkeep-last:$BASH_COMMAND" "${PIPESTATUS[*]}"; [ -p '\''/dev/fd/173'\'' ] && { command printf '\''%s\0'\'' "$@"; command printf '\''%s\0'\'' shellkeep-end; } >>'\''/dev/fd/173'\'' || :; } 2>/dev/null' EXIT
unset BASH_ENV
