#!/bin/bash
# Installs Catch2 2 from Debian and 3 from conda-forge, and builds the tests' programs with each.
set -euo pipefail
source tools/toolchain.sh

need_debian catch2
folder=$ASSAY_CACHE/catch2
scripted=tools/frameworks/catch2/scripted.cc
mkdir -p "$folder"

# build NAME SOURCE LINKER_ARGUMENT...
build() {
  cmp --silent "$2" "$folder/$1.built" && return
  echo "dev: building the Catch2 program $1" >&2
  g++ -std=c++17 -o "$folder/$1" "${@:2}"
  cp "$2" "$folder/$1.built"
}

build scripted-2 "$scripted" -lCatch2WithMain
if need_conda catch2=3.16.0; then
  prefix=$ASSAY_CACHE/conda/catch2=3.16.0
  build scripted-3 "$scripted" "-I$prefix/include" "-L$prefix/lib" "-Wl,-rpath,$prefix/lib" \
    -lCatch2Main -lCatch2
fi

# A public suite: the examples that Catch2 ships, where Debian's documentation is installed.
examples=/usr/share/doc/catch2/examples
if [[ ${1:-} == --full && -d $examples ]]; then
  printf '#include "%s"\n' "$examples"/{020-TestCase-2,030-*,1[012]0-*,310-*}.cpp >"$folder/examples.cc"
  build examples "$folder/examples.cc" -lCatch2WithMain
fi
