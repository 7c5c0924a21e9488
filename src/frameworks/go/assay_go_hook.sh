# shellcheck shell=sh disable=SC2154
# Stands in for a test program under `go test -exec`. `go run` obeys that flag as well.
[ "$2" = -test.paniconexit0 ] || exec "$@"
record "$@" || exit
# The go command removes the program when it has run.
ln "$1" "$entry/" 2>/dev/null || cp "$1" "$entry/" || exit
cat "/proc/$PPID/cmdline" >"$entry/command" || exit
package=$PWD
cd -P "/proc/$PPID/cwd" || exit
# The program's generated source has the name, unless the command named files.
name=$(sed -n 's/^.testdeps\.ImportPath = "\(.*\)"$/\1/p' "${1%/*}/_testmain.go" 2>/dev/null)
# This is far slower, and fails for files outside any module.
: "${name:=$("/proc/$PPID/exe" list -e -find -f '{{.ImportPath}}' "$package" 2>/dev/null)}"
printf '%s\0' "$PWD" "${name:-command-line-arguments}" >"$entry/origin"
