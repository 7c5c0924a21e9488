# shellcheck shell=bash

# need_web_packages installs the web application's packages, with the tools that check it.
need_web_packages() {
  cmp --silent web/package-lock.json web/node_modules/installed.json && return
  if ! type -p npm >/dev/null || ! node -e 'process.exit(+(parseInt(process.versions.node) < 20))'; then
    echo "dev: install Node.js 20.19 or later, with npm" >&2
    return 2
  fi
  echo "dev: installing the npm packages of web/" >&2
  npm ci --prefix web --ignore-scripts --loglevel error >/dev/null &&
    cp web/package-lock.json web/node_modules/installed.json
}
