// A home, a repository and loopback services, with the built CLI to drive. No vitest here, so scripts can use it too.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { stringify } from "yaml";
import { slackManifest } from "../../src/service/slack-manifest.ts";
import { startGitHub } from "../stand-ins/github.ts";
import { makeProject } from "../stand-ins/project.mjs";
import { startReceiver } from "../stand-ins/receiver.ts";
import { startRegistry } from "../stand-ins/registry.ts";
import { startSlack } from "../stand-ins/slack.ts";

export const ROOT = join(import.meta.dirname, "..", "..");
export const CLI = join(ROOT, "dist", "sereno.js");
export const APPROVER = "U0APPROVER";
export const OUTSIDER = "U0OUTSIDER";
export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** The quickest whole run: it writes one file, checks it and proposes it. */
export const QUICK = { checks: ["test -f note.txt"], routines: { command: { command: "echo night > note.txt" } } };

export interface WorldOptions {
  /** An npm project locked at these versions of the catalogue's packages. Without it, the repository holds `files`. */
  dependencies?: Record<string, string>;
  catalogue?: object;
  breaking?: string[];
  files?: Record<string, string>;
  /** Keys of the repository `app`. The sandbox is off unless they turn it on. */
  repo?: object;
  /** Top-level keys. */
  config?: object;
  slack?: boolean;
  github?: boolean;
}

export async function until<T>(
  probe: () => T | Promise<T>,
  what = String(probe),
  everyMs = 50,
): Promise<NonNullable<T>> {
  for (const end = Date.now() + 90_000; Date.now() < end; await sleep(everyMs)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`never happened: ${what}`);
}

export function write(path: string, text: string | Uint8Array, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

/** A zone in which it is now about noon, so that no test runs across 02:00 or midnight. */
function zoneAtNoon() {
  const behind = new Date().getUTCHours() - 12;
  return `Etc/GMT${behind < 0 ? "" : "+"}${behind}`;
}

export async function makeWorld(options: WorldOptions = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "world-")));
  const [home, repo, bin, user] = ["home", "app", "bin", "user"].map((name) => join(root, name));
  const [slack, github, registry, receiver] = await Promise.all([
    startSlack({ scopes: slackManifest.oauth_config.scopes.bot }),
    startGitHub(),
    startRegistry({ catalogue: options.catalogue ?? {} }),
    startReceiver(),
  ]);
  const children = new Set<ReturnType<typeof execa>>();
  const clockFile = join(root, "clock");
  write(clockFile, "0");
  write(join(user, ".gitconfig"), "[user]\nname = owner\nemail = owner@example.invalid\n");
  write(join(root, "desktop.log"), "");
  write(join(root, "awake.log"), "");
  for (const name of ["notify-send", "osascript"])
    write(join(bin, name), `#!/bin/sh\nprintf '%s\\0' "$*" >> ${root}/desktop.log\n`, 0o755);
  for (const name of ["systemd-inhibit", "caffeinate"])
    write(join(bin, name), `#!/bin/sh\necho $$ >> ${root}/awake.log\nexec sleep 600\n`, 0o755);
  mkdirSync(join(root, "tmp"));

  const env: Record<string, string> = {
    PATH: `${bin}:${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: user,
    TMPDIR: join(root, "tmp"),
    TZ: "UTC",
    SERENO_HOME: home,
    npm_config_registry: registry.url,
    TEST_CLOCK_FILE: clockFile,
    NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "clock.cjs"))}`,
  };
  const gitIn = async (cwd: string, ...args: string[]) =>
    (await execa("git", args, { cwd, env, extendEnv: false })).stdout;

  async function commit(files: Record<string, string | Uint8Array>, folder = repo) {
    for (const [path, text] of Object.entries(files)) write(join(folder, path), text);
    await gitIn(folder, "add", "--all");
    await gitIn(folder, "commit", "--allow-empty", "--message=Edit");
    return gitIn(folder, "rev-parse", "HEAD");
  }

  async function initRepo(folder: string, files: Record<string, string> = { "README.md": "An app.\n" }) {
    mkdirSync(folder, { recursive: true });
    await gitIn(folder, "init", "--initial-branch=main");
    await commit(files, folder);
    return folder;
  }

  const { dependencies, breaking, files } = options;
  if (dependencies) await makeProject({ dir: repo, registry: registry.url, dependencies, breaking, testMs: 0 });
  if (!dependencies || files) await initRepo(repo, files);
  const remote = options.github ? await github.addRepo("owner/app", repo) : undefined;
  if (remote) await gitIn(repo, "remote", "add", "origin", remote.gitUrl);

  const secrets = {
    ...(options.slack && { SLACK_BOT_TOKEN: slack.botToken, SLACK_APP_TOKEN: slack.appToken }),
    ...(options.github && { GITHUB_TOKEN: github.token }),
  };
  write(
    join(home, "secrets.env"),
    Object.entries(secrets)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(""),
    0o600,
  );

  /** Writes sereno.yaml again, with these keys over those that the world was made with. */
  function configure({ repo: keys, config }: Pick<WorldOptions, "repo" | "config"> = {}) {
    const settings = {
      owner: "owner",
      timezone: zoneAtNoon(),
      github: { apiUrl: github.apiUrl },
      ...(options.slack && { slack: { approvers: [APPROVER], channel: slack.channel, apiUrl: slack.url } }),
      defaults: { sandbox: "off" },
      repos: { app: { source: repo, ...options.repo, ...keys } },
      ...options.config,
      ...config,
    };
    write(join(home, "sereno.yaml"), stringify(settings, { aliasDuplicateObjects: false }));
  }
  configure();

  /** Starts the CLI. Awaiting it gives `{ exitCode, stdout, stderr, all }`, and never throws. */
  function sereno(...args: string[]) {
    const child = execa(process.execPath, [CLI, ...args], {
      cwd: root,
      env,
      extendEnv: false,
      reject: false,
      all: true,
      stdin: "ignore",
    });
    children.add(child);
    return child;
  }

  async function json(...args: string[]) {
    const { stdout, all } = await sereno(...args, "--json");
    try {
      return JSON.parse(stdout);
    } catch {
      throw new Error(`sereno ${args.join(" ")} printed no JSON:\n${all}`);
    }
  }

  return {
    ...{ root, home, repo, bin, env, slack, github, registry, receiver, configure, sereno, json, commit, initRepo },
    /** The repository on the GitHub stand-in, with `github: true`. */
    remote: remote as NonNullable<typeof remote>,
    git: (...args: string[]) => gitIn(repo, ...args),
    /** The branches on the remote, or with no remote in the user's repository, besides main. */
    branches: async () =>
      (await gitIn(remote?.gitDir ?? repo, "for-each-ref", "--format=%(refname:short)", "refs/heads"))
        .split("\n")
        .filter((name) => name !== "main"),
    desktop: () => readFileSync(join(root, "desktop.log"), "utf8").split("\0").slice(0, -1),
    /** Puts a routine in the home. */
    routine: (name: string, source: string) => write(join(home, "routines", `${name}.ts`), source),
    /** Moves the clocks of sereno and of Slack, forward or back. */
    travel(ms: number) {
      slack.clockOffset += ms;
      write(`${clockFile}.new`, String(slack.clockOffset));
      renameSync(`${clockFile}.new`, clockFile);
    },
    /** Starts `serve`, and waits for its socket. */
    async serve() {
      const child = sereno("serve");
      let said = "";
      child.stderr.on("data", (chunk) => {
        said += chunk;
      });
      await until(() => said.includes(options.slack ? "Listening" : "Serving"));
      return { child, said: () => said };
    },
    async close() {
      for (const child of children) child.kill("SIGKILL");
      await Promise.all([...children, slack.close(), github.close(), registry.close(), receiver.close()]);
      rmSync(root, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

export type World = Awaited<ReturnType<typeof makeWorld>>;
