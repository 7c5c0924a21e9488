# shellcheck shell=sh
# Stands before `cargo nextest run` in the user's command, to learn its words as a shell gives them.
record "$@"
