import { spawn } from "node:child_process";
import { asProblem, BadInput, errorCode, Problem } from "../base/problem.ts";
import { scrub } from "../base/scrub.ts";

export type GitConfig = [key: string, value: string][];

export interface GitOptions {
  workTree?: string;
  input?: string | Buffer;
  env?: Record<string, string>;
  config?: GitConfig;
  /** Read the user's own git settings, which otherwise have no say in a result. */
  userConfig?: boolean;
  /** Stop once the output is longer than this. */
  maxBytes?: number;
  /** Let it finish even if this process is killed, so that it leaves no lock in the user's repository. */
  detached?: boolean;
  timeoutMs?: number;
}

export interface GitResult {
  ok: boolean;
  exitCode: number | null;
  stdout: Buffer;
  stderr: string;
}

const ALWAYS: GitConfig = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", "false"],
  ["core.attributesFile", "/dev/null"],
  ["core.excludesFile", "/dev/null"],
  ["core.quotePath", "false"],
  ["core.fsync", "committed"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
];

/** The inherited git variables that say how to connect and who the user is, and not which repository to use. */
const HARMLESS = /^GIT_(SSH|SSL_|PROXY_|HTTP_|EXEC_PATH|AUTHOR_(NAME|EMAIL)|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))/;

/** Settings travel in the environment, where other users cannot read a token among them. */
export function gitEnv({ config = [], userConfig, env }: GitOptions): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_") || HARMLESS.test(name));
  const settings = [...config, ...ALWAYS];
  return {
    ...Object.fromEntries(inherited),
    ...(!userConfig && { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" }),
    ...Object.fromEntries(settings.map(([key], index) => [`GIT_CONFIG_KEY_${index}`, key])),
    ...Object.fromEntries(settings.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_LAZY_FETCH: "1",
    GIT_NO_REPLACE_OBJECTS: "1",
    LC_ALL: "C",
    ...env,
  };
}

/** Runs git on this machine's files. It does without execa, which takes longer to load than a dry run has. */
export function tryGit(gitDir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { workTree, maxBytes = Number.POSITIVE_INFINITY } = options;
  const place = [`--git-dir=${gitDir}`, ...(workTree ? [`--work-tree=${workTree}`, "-C", workTree] : [])];
  return new Promise((resolve, reject) => {
    const child = spawn("git", [...place, ...args], {
      cwd: "/",
      env: gitEnv(options),
      detached: options.detached,
      timeout: options.timeoutMs,
    });
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = "";
    child.stdout.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) child.stdout.destroy();
    });
    child.stderr.on("data", (chunk) => {
      stderr = (stderr + chunk).slice(-4000);
    });
    // A git that stops reading has failed, and its exit code says so.
    child.stdin.on("error", () => {}).end(options.input);
    child.on("error", (error) => reject(errorCode(error) === "ENOENT" ? noGit() : asProblem(error)));
    child.on("close", (exitCode) =>
      resolve({ ok: exitCode === 0 || size > maxBytes, exitCode, stdout: Buffer.concat(chunks), stderr }),
    );
  });
}

export async function gitBytes(gitDir: string, args: string[], options?: GitOptions): Promise<Buffer> {
  const result = await tryGit(gitDir, args, options);
  if (!result.ok) throw gitProblem(`git ${args[0]}`, result.stderr);
  return result.stdout;
}

export async function git(gitDir: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(gitDir, args, options)).toString().replace(/\n$/, "");
}

/** The items of a `-z` listing. */
export function items(listing: string): string[] {
  return listing.split("\0").filter(Boolean);
}

export const DISK_FAULT =
  /No space left on device|Disk quota exceeded|Read-only file system|Out of diskspace|insufficient permission for adding/;

export function gitProblem(what: string, output: string): Problem {
  const message = `${what} failed: ${scrub(output.trim())}`;
  return DISK_FAULT.test(output)
    ? new Problem(message, "Free some disk space, or make the disk writable. Nothing was lost.", { code: "disk" })
    : new Problem(message, "Put right what git reports, then try again.");
}

function noGit(): BadInput {
  return new BadInput("git was not found on PATH.", "Install git 2.32 or later.", { code: "no-git" });
}

/** The name in the user's own git settings. */
export async function gitUserName(): Promise<string | undefined> {
  const { stdout } = await tryGit("/dev/null", ["config", "user.name"], { userConfig: true });
  return stdout.toString().trim() || undefined;
}
