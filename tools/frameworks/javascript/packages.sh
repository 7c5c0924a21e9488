# shellcheck shell=bash
source tools/toolchain.sh

# need_npm NAME installs the packages in tools/frameworks/javascript/NAME.txt.
need_npm() {
  local wanted=tools/frameworks/javascript/$1.txt folder=$ASSAY_CACHE/javascript/$1 packages
  cmp --silent "$wanted" "$folder/installed.txt" && return
  if ! type -p npm >/dev/null || ! node -e 'process.exit(+(parseInt(process.versions.node) < 20))'; then
    echo "dev: install Node.js 20.19 or later, with npm" >&2
    return 2
  fi
  echo "dev: installing the npm packages $1" >&2
  mapfile -t packages <"$wanted"
  rm -rf "$folder" && mkdir -p "$folder" &&
    npm install --prefix "$folder" --save-exact --ignore-scripts --no-audit --no-fund --loglevel error \
      "${packages[@]}" >/dev/null &&
    cp "$wanted" "$folder/installed.txt"
}
