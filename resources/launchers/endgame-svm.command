#!/usr/bin/env bash
# macOS: Finder opens this in Terminal. It starts the app and keeps a failure on the screen.

bash "$(dirname "$0")/../../run" "$@" && exit
status=$?
read -r -p "Endgame SVM stopped with an error. Press Enter to close. "
exit "$status"
