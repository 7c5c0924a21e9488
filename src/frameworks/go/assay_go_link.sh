# shellcheck shell=sh disable=SC2154
# Stands before Go's tools under `-toolexec`. Go keeps no test program in its cache, so the shards
# of one machine keep theirs in $programs, by the id that Go derives from all that goes into one.
case $1 in */link) ;; *) exec "$@" ;; esac
previous='' output='' id=''
for word; do
  [ "$previous" != -o ] || output=$word
  case $word in -buildid=*) id=${id:-${word#*=}} ;; esac
  previous=$word
done
case $id:$output in ?*:*.test) ;; *) exec "$@" ;; esac
kept=$programs/${id%%/*}
# Sharing only saves time, so whatever fails here leaves the work to the linker.
lock() { (umask 077 && mkdir -p "$programs") && command exec 9>"$kept.lock" && flock 9; }
lock 2>/dev/null || exec "$@"
cp "$kept" "$output" 2>/dev/null && exit
"$@" 9>&- || exit
{ cp "$output" "$kept.part" && mv "$kept.part" "$kept"; } 2>/dev/null || rm -f "$kept.part"
