#!/bin/sh
# The start of each launch hook. `record PROGRAM ARGUMENT...` notes how a program would have been
# started, in a new folder that it leaves in $entry. The folders are numbered in order of arrival.
record() {
  launches=${ASSAY_HOOK%/*}/launches
  number=0
  while [ -e "$launches/$number" ] || ! mkdir "$launches/$number" 2>/dev/null; do
    [ -e "$launches/$number" ] || return
    number=$((number + 1))
  done
  entry=$launches/$number
  printf '%s\0' "$PWD" "$@" >"$entry/words" && cat "/proc/$$/environ" >"$entry/environment"
}
