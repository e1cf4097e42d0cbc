// A world whose user has gh, a Keychain, a browser and a service manager, all of them stand-ins.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { shellWord } from "../../../src/base/text.ts";
import { putManagers } from "../../service/managers.ts";
import { CLI, until, type WorldOptions, world, write } from "../../support/index.ts";

const GH = `#!/bin/sh
[ "$1 $2 $3" = "auth token --hostname" ] && cat "\${0%/*}/gh-token"
`;

// An item is a file in keychain/. With the file `locked`, nothing can be read or added.
const SECURITY = `#!/bin/sh
cd "\${0%/*}"
echo "$*" >> security.log
[ -e locked ] && { echo "User interaction is not allowed." >&2; exit 36; }
[ "$1" = -i ] && { read -r line; eval "set -- $line"; }
[ "$2 $3 $4" = "-s sereno -a" ] || exit 2
case $1 in
  add-generic-password) printf '%s\\n' "$7" > "keychain/$5" ;;
  find-generic-password) cat "keychain/$5" 2>/dev/null || exit 44 ;;
  delete-generic-password) rm "keychain/$5" ;;
esac
`;

export async function newcomer(options: WorldOptions = {}) {
  const w = await world(options);
  const bin = join(w.env.HOME, "bin");
  const manager = putManagers(w.env.HOME);
  write(join(bin, "gh"), GH, 0o755);
  write(join(bin, "security"), SECURITY, 0o755);
  for (const name of ["xdg-open", "open"]) write(join(bin, name), `#!/bin/sh\necho "$1" > "\${0%/*}/opened"\n`, 0o755);
  mkdirSync(join(bin, "keychain"));
  // So that no process falls back on the public registry, whatever variables it is given.
  write(join(w.env.HOME, ".npmrc"), `registry=${w.registry.url}\n`);
  w.env.PATH = `${bin}:${w.env.PATH}`;
  const text = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : "");

  const screenSize = { columns: 200 };

  /** Starts the CLI on a terminal. */
  function inTerminal(...args: string[]) {
    const line = `stty cols ${screenSize.columns} rows 60; exec ${[process.execPath, CLI, ...args].map(shellWord).join(" ")}`;
    const words = process.platform === "darwin" ? ["-q", "/dev/null", "sh", "-c", line] : ["-qec", line, "/dev/null"];
    const child = execa("script", words, {
      cwd: w.repo,
      env: { ...w.env, TERM: "xterm" },
      extendEnv: false,
      reject: false,
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    let [output, seen] = ["", 0];
    child.stdout.on("data", (chunk) => {
      output += chunk;
    });
    const screen = () => stripVTControlCharacters(output);
    /** Waits for the words to appear after those last waited for, then types. */
    async function on(words: string, keys = "") {
      await until(() => screen().includes(words, seen) || child.exitCode !== null, words);
      if (!screen().includes(words, seen)) throw new Error(`"${words}" never appeared:\n${screen()}`);
      seen = screen().indexOf(words, seen) + words.length;
      if (keys) child.stdin.write(keys);
    }
    return { child, screen, on };
  }

  return {
    ...w,
    manager,
    inTerminal,
    screenSize,
    userBin: bin,
    standIns: ["--github-api", w.github.apiUrl, "--slack-api", w.slack.url],
    emptyHome: () => rmSync(w.home, { recursive: true }),
    logInToGh: (token = w.github.token) => write(join(bin, "gh-token"), `${token}\n`),
    inHome: (file: string) => text(join(w.home, file)),
    inBin: (file: string) => text(join(bin, file)),
    keychain: () => readdirSync(join(bin, "keychain")).map((item) => text(join(bin, "keychain", item)).trim()),
  };
}
