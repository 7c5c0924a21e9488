#!/bin/bash
# Installs the Jest, Vitest and Playwright that the tests drive.
set -euo pipefail
source tools/frameworks/javascript/packages.sh

need_npm current
[[ ${1:-} == --full ]] || exit 0
need_npm older
need_npm oldest
need_npm suites
need_debian chromium
