import { unescape as decode } from "node:querystring";
import { BadInput, Outage, Problem } from "../base/problem.ts";
import { parseRetryAfter } from "../base/retry.ts";
import { registerSecret } from "../base/scrub.ts";
import { clip, printable } from "../base/text.ts";
import { MINUTE } from "../base/time.ts";
import { DISK_FAULT, type GitConfig, gitEnv, gitProblem } from "./git.ts";
import type { Settings } from "./local-repo.ts";
import { type GitAuth, isLoopback, parseRemote, withoutCredentials } from "./remote.ts";

/** Transfers report their progress, so this much silence means a dead connection, whatever their size. */
const SILENCE_MS = MINUTE;
const SHORTEST_TOKEN = 20;

const OFFLINE = /Could not resolve (host|proxy)|Network is (unreachable|down)|No route to host/i;
const BUSY = /(error: |HTTP |code )(408|429|5\d\d)\b|rate limit|Internal Server Error|cannot lock ref|failed to lock/i;
const REFUSED =
  /could not read (Username|Password)|Authentication failed|(error: |HTTP )40[13]\b|Permission denied \(|Permission to .* denied|Host key verification failed|repository .*not found|Access denied/i;
const FOR_GOOD =
  /\[(remote )?rejected\]|SSL certificate problem|certificate verification failed|dubious ownership|(error: |HTTP )4\d\d\b/i;

/** Git's conversations with one remote. None prompts, and none outlives this process. */
export class Transport {
  /** The remote without its credential. */
  readonly url: string;
  readonly #gitDir: string;
  readonly #config: GitConfig;

  constructor(gitDir: string, remote: string, settings: Settings, auth: GitAuth | undefined) {
    this.url = withoutCredentials(remote);
    this.#gitDir = gitDir;
    this.#config = [
      // The clone sees the user's global settings itself, but not those of their repository.
      ...settings.matching(/^(credential|http|url|ssh)\./, "local"),
      ...settings.matching(/^core\.sshcommand$/),
      ...credentials(remote, auth),
      ["protocol.version", "2"],
      ["protocol.ext.allow", "never"],
      // One pack arrives whole or not at all.
      ["fetch.unpackLimit", "1"],
    ];
  }

  /** The refs that match, by name, and the branch that HEAD points at. */
  async list(patterns: string[]): Promise<{ refs: Map<string, string>; head: string | undefined }> {
    const { stdout } = await this.#run(["ls-remote", "--symref"], patterns);
    const found = [...stdout.matchAll(/^([0-9a-f]+)\t(.+)$/gm)];
    const refs = new Map(found.map(([, commit = "", name = ""]) => [name, commit]));
    return { refs, head: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(stdout)?.[1] };
  }

  async tip(branch: string): Promise<string | undefined> {
    return (await this.list([`refs/heads/${branch}`])).refs.get(`refs/heads/${branch}`);
  }

  async fetch(refspec: string): Promise<void> {
    const flags = ["--progress", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head"];
    await this.#run(["fetch", ...flags, "--update-shallow"], [refspec]);
  }

  async push(commit: string, branch: string, expected: string | undefined): Promise<boolean> {
    const ref = `refs/heads/${branch}`;
    const flags = ["--porcelain", "--progress", "--no-verify", "--no-follow-tags", "--no-signed"];
    const lease = `--force-with-lease=${ref}:${expected ?? ""}`;
    const { ok } = await this.#run(
      ["push", ...flags, "--recurse-submodules=no", lease],
      [`${commit}:${ref}`],
      /^!\t.*\(stale info\)$/m,
    );
    return ok;
  }

  /** The remote says whether it takes pushes before git offers anything, and here git goes no further. */
  async rehearsePush(commit: string, branch: string): Promise<void> {
    await this.#run(["push", "--dry-run", "--no-verify", "--no-signed"], [`${commit}:refs/heads/${branch}`]);
  }

  async #run(command: string[], args: string[], answer?: RegExp): Promise<{ ok: boolean; stdout: string }> {
    const { spawnGroup } = await import("./process.ts");
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(), SILENCE_MS);
    const chunks: Buffer[] = [];
    const { exitCode, output } = await spawnGroup(
      "git",
      [`--git-dir=${this.#gitDir}`, ...command, "--", this.url, ...args],
      {
        cwd: "/",
        env: gitEnv({ config: this.#config, userConfig: true, env: { ...NO_PROMPTS, ...SHOW_HEADERS } }),
        signal: silence.signal,
        gentle: true,
        onStdout: (chunk) => chunks.push(chunk),
        onStderr: () => timer.refresh(),
      },
    ).finally(() => clearTimeout(timer));
    const stdout = Buffer.concat(chunks).toString();
    if (exitCode === 0 || answer?.test(stdout)) return { ok: exitCode === 0, stdout };
    if (silence.signal.aborted) throw new Outage(`${this.url} was silent for a minute during git ${command[0]}.`);
    throw classify(command[0] ?? "", this.url, output);
  }
}

/** The group has no terminal; these close the ways to ask through a window. */
const NO_PROMPTS = { GIT_ASKPASS: "", SSH_ASKPASS: "", SSH_ASKPASS_REQUIRE: "never", GCM_INTERACTIVE: "never" };

/** Git neither obeys Retry-After nor reports it, except in this trace. The trace stays out of every message. */
const SHOW_HEADERS = { GIT_TRACE_CURL: "1", GIT_TRACE_CURL_NO_DATA: "1", GIT_TRACE_BARE: "1" };
const TRACED = /(=> Send|<= Recv|== Info:) .*\n?/g;

/** A password in the remote's URL, else sereno's token, else nothing, which leaves it to the user's helpers. */
function credentials(remote: string, auth: GitAuth | undefined): GitConfig {
  const url = parseRemote(remote);
  if (!url?.protocol.startsWith("http")) return [];
  const isOurs = url.host === auth?.host && (url.protocol === "https:" || isLoopback(url.hostname));
  const [user, password] = [decode(url.username), decode(url.password)];
  if (password) return basicAuth(url, user, password);
  if (isOurs) return basicAuth(url, "x-access-token", auth.token);
  if (!user) return [];
  // A lone name is an account for the helpers to look up, or else is itself a token.
  if (user.length >= SHORTEST_TOKEN) registerSecret(user);
  const lastResort = "!f() { echo password=; }; f";
  return [
    [`credential.${url.origin}.username`, user],
    [`credential.${url.origin}.helper`, lastResort],
  ];
}

function basicAuth(url: URL, user: string, password: string): GitConfig {
  registerSecret(password);
  registerSecret(`${user}:${password}`);
  const header = `http.${url.origin}/.extraheader`;
  return [
    [header, ""],
    [header, `Authorization: Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`],
    [`credential.${url.origin}.helper`, ""],
  ];
}

/** Tells a failure that may pass from one that needs a person. */
export function classify(verb: string, url: string, output: string): Problem {
  const retryAfterMs = parseRetryAfter(/<= Recv header: retry-after: *(.+)/i.exec(output)?.[1]?.trim());
  const lines = output
    .replace(TRACED, "")
    .split(/[\r\n]+/)
    .filter((line) => !/^(remote: )?(\w+ (objects|deltas):|Total \d|Delta comp|Done$|To )/.test(line));
  const said = clip(printable(lines.join("\n").trim()), 1500);
  const message = `git ${verb} failed for ${url}: ${said}`;
  if (DISK_FAULT.test(said) && !/^remote:/m.test(said)) return gitProblem(`git ${verb}`, said);
  if (OFFLINE.test(said)) return new Outage(message, { offline: true });
  if (BUSY.test(said) && !/exists; cannot create/.test(said)) return new Outage(message, { retryAfterMs });
  if (REFUSED.test(said)) {
    const remedy =
      "Check the URL, and that GITHUB_TOKEN, your ssh key or your git credential helper gives access without a prompt.";
    return new Problem(message, remedy, { code: "git-auth" });
  }
  // A path may be on a disk that is not mounted just now.
  if (/does not appear to be a git repository/.test(said) && parseRemote(url)) {
    return new BadInput(message, "Correct the repository's source, or the URL of its remote.");
  }
  if (FOR_GOOD.test(said)) return new Problem(message, "Put right what the remote reports, then try again.");
  return new Outage(message);
}
