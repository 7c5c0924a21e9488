#!/bin/bash
# Rust and nextest for the adapter's tests, and with --full the crate whose own tests they run.
set -euo pipefail
source tools/toolchain.sh

type -p cargo >/dev/null || need_conda rust
need_conda cargo-nextest
[[ $# != 0 ]] || exit 0

version=1.0.26
folder=$ASSAY_CACHE/cargo/semver
[[ $(cat "$folder/installed.txt" 2>/dev/null) != "$version" ]] || exit 0
echo "dev: fetching the crate semver $version" >&2
PATH=$PATH:$ASSAY_CACHE/conda/rust/bin
rm -rf "$folder"
cargo init --quiet --lib --vcs none --name fetcher "$folder"
cd "$folder"
cargo add --quiet "semver@=$version"
cargo vendor --quiet >/dev/null
mv vendor/semver source
# Without the manifests that take it for one of their members.
rm -r Cargo.toml Cargo.lock src vendor
(cd source && cargo fetch --quiet)
echo "$version" >installed.txt
