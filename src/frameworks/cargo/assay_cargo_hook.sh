# shellcheck shell=sh
# Stands in for rustdoc, and as cargo's target runner for each test program. What is no test, such
# as the program of a `cargo run`, goes ahead.
if [ "$0" = "$ASSAY_HOOK" ]; then
  set -- "$ASSAY_RUSTDOC" "$@"
  case " $* " in *" --test "*) ;; *) exec "$@" ;; esac
else
  case $1 in *-????????????????) ;; *) exec "$@" ;; esac
fi
# shellcheck disable=SC2154
record "$@" && echo "$PPID" >"$entry/parent"
