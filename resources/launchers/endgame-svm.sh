#!/usr/bin/env bash
# Linux: starts the app from a file manager, in a terminal that shows the set-up and any failure.

if [ ! -t 1 ] && [ -z "${ENDGAME_SVM_IN_TERMINAL:-}" ]; then
    export ENDGAME_SVM_IN_TERMINAL=1
    for terminal in xdg-terminal-exec "gnome-terminal --" "ptyxis --" "konsole -e" "xfce4-terminal -x" \
        "mate-terminal -x" "x-terminal-emulator -e" "xterm -e"; do
        if command -v "${terminal%% *}" >/dev/null; then
            # shellcheck disable=SC2086 # A program and its option.
            exec $terminal bash "$(readlink -f "$0")" "$@"
        fi
    done
fi

exec bash "$(dirname "$(readlink -f "$0")")/endgame-svm.command" "$@"
