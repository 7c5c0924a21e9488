#!/bin/bash
# Installs what the tests of the web pages drive: Chromium, Playwright and axe.
set -euo pipefail
source tools/toolchain.sh
source web/packages.sh

need_debian chromium fonts-dejavu-core
need_python browser
need_web_packages
