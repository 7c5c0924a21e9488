#!/bin/bash
# Checks the web application's types, lints it and runs its unit tests. Takes --fix.
set -euo pipefail
cd "$(dirname "$0")/.."
source web/packages.sh

need_web_packages
cd web
PATH=$PWD/node_modules/.bin:$PATH
npm run --silent types >/dev/null
style=--check
[[ ${1:-} != --fix ]] || style=--write
tsc
eslint "$@" --max-warnings 0 .
prettier "$style" --log-level warn .
vitest run --reporter dot
