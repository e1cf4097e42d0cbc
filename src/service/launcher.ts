/**
 * What the service starts, so that it outlives the paths that were right on the day of `sereno install`.
 * macOS shows this name under Login Items.
 */
export const LAUNCHER_NAME = "sereno-service";

export const LAUNCHER = `#!/bin/sh
# Written by \`sereno install\`. Usage: ${LAUNCHER_NAME} NODE SCRIPT ARGUMENT...
# Runs that sereno on that node. If an upgrade has removed either, it finds the one installed now.
node=$1 script=$2
shift 2

# launchd appends to its logs for ever.
log="\${0%/*}/$1.log"
if [ -f "$log" ] && [ $(($(wc -c <"$log"))) -gt 1048576 ]; then
  cp "$log" "$log.old" && : >"$log"
fi

works() {
  [ -x "$1" ] && NODE_EXTRA_CA_CERTS= "$1" -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major > 20 || (major === 20 && minor >= 19) ? 0 : 1)' 2>/dev/null
}

# Prints the first program named $1 that passes the test $2: on PATH, then where installers put it.
search() {
  data=\${XDG_DATA_HOME:-$HOME/.local/share}
  IFS=:
  for folder in $PATH "$HOME"/.volta/bin "$HOME"/.nvm/versions/node/*/bin \\
    "$data"/fnm/node-versions/*/installation/bin \\
    "$HOME/Library/Application Support"/fnm/node-versions/*/installation/bin \\
    "$data"/mise/installs/node/*/bin "$HOME"/.asdf/installs/nodejs/*/bin /opt/homebrew/bin /usr/local/bin; do
    if $2 "$folder/$1"; then
      printf '%s\\n' "$folder/$1"
      return
    fi
  done
  return 1
}

runnable() { [ -f "$1" ] && [ -x "$1" ]; }

give_up() {
  printf '%s\\n' "$(date): $1" >&2
  exit 127
}

works "$node" || node=$(search node works) ||
  give_up "sereno found no Node 20.19 or later. Install Node, then run: sereno install"

# npm and the checks must find this same node.
[ "$(command -v node)" -ef "$node" ] || export PATH="\${node%/*}:$PATH"

[ -f "$script" ] && exec "$node" "$script" "$@"
sereno=$(search sereno runnable) ||
  give_up "sereno is no longer at $script. Install it again, then run: sereno install"
exec "$sereno" "$@"
`;
