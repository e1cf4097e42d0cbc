import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { put } from "./example.ts";

// A loaded job is a copy of its file in loaded/. A file with REFUSE in it does not load; `absent` means no session.
const START = `#!/bin/sh
PATH=/usr/bin:/bin
cd "\${0%/*}"
fail() { echo "$2" >&2; exit "$1"; }
`;

// A job that was booted out is still seen by the next print, and cannot be loaded until then.
const LAUNCHCTL = `${START}
[ -e absent ] && fail 112 "Could not find domain for user gui: 501"
job=\${2##*/}
case $1 in
  print) [ "$2" = gui/501 ] || [ -e "loaded/$job" ] || rm "stopping/$job" 2>/dev/null || fail 113 "Could not find service" ;;
  enable) ;;
  bootout) mv "loaded/$job" stopping/ 2>/dev/null || fail 3 "Boot-out failed: 3: No such process" ;;
  bootstrap)
    job=$(basename "$3" .plist)
    if [ -e "loaded/$job" ] || [ -e "stopping/$job" ] || { [ -z "\${job##*.serve}" ] && grep -q REFUSE "$3"; }; then
      fail 5 "Bootstrap failed: 5: Input/output error"
    fi
    cp "$3" "loaded/$job" ;;
  *) fail 1 "Unrecognized subcommand: $1" ;;
esac
`;

// Only units that the last daemon-reload saw can start.
const SYSTEMCTL = `${START}
[ -e absent ] || [ "$1" != --user ] && fail 1 "Failed to connect to bus: No medium found"
case $2 in
  show-environment) cat environment 2>/dev/null || : ;;
  daemon-reload) rm -f known/*; cp ../.config/systemd/user/* known/ 2>/dev/null || : ;;
  is-active) [ -e "loaded/$3" ] || exit 3 ;;
  stop) rm "loaded/$3" 2>/dev/null || [ -e "known/$3" ] || fail 5 "Unit $3 not loaded." ;;
  disable) [ -e "../.config/systemd/user/$3" ] || fail 1 "Unit file $3 does not exist."; rm -f "enabled/$3" ;;
  enable)
    shift 3
    for unit; do
      touch "enabled/$unit"
      grep -q REFUSE "known/$unit" && fail 1 "Job for $unit failed."
      [ -e "loaded/$unit" ] || cp "known/$unit" loaded/ || exit 1
    done ;;
  *) fail 1 "Unknown command verb $2." ;;
esac
`;

/** Leaves only stand-ins for launchctl, systemctl and loginctl on PATH. */
export function standInManagers(userHome) {
  vi.stubEnv("PATH", join(userHome, "bin"));
  onTestFinished(() => vi.unstubAllEnvs());
  return putManagers(userHome);
}

/** Writes them to bin/ in the user's home. */
export function putManagers(userHome) {
  const bin = join(userHome, "bin");
  put(join(bin, "launchctl"), LAUNCHCTL);
  put(join(bin, "systemctl"), SYSTEMCTL);
  put(join(bin, "loginctl"), `${START}[ -e linger ] && echo Linger=yes || echo Linger=no\n`);
  for (const folder of ["loaded", "stopping", "known", "enabled"]) mkdirSync(join(bin, folder));
  const read = (folder) => readdirSync(join(bin, folder));
  return {
    set: (flag) => put(join(bin, flag), ""),
    enabled: () => read("enabled"),
    loaded: () =>
      Object.fromEntries(read("loaded").map((job) => [job, readFileSync(join(bin, "loaded", job), "utf8")])),
  };
}
