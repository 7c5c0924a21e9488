#!/bin/bash
# Go for the adapter's tests. Debian 12's is older than the adapter needs.
set -euo pipefail
source tools/toolchain.sh

type -p go >/dev/null || need_conda go-nocgo
[[ $# == 0 ]] || need_debian gotestsum
