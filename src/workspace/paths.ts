import { execFile } from "node:child_process";
import { constants, existsSync, lstatSync, realpathSync } from "node:fs";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { promisify } from "node:util";
import { Problem } from "../base/problem.ts";
import { MAX_FILE_BYTES, tooLarge } from "./snapshot.ts";

export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

/** The path with the links resolved in as much of it as exists. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(realPath(dirname(path)), basename(path));
}

/** Where `path` really leads, provided that is inside the worktree at `root` and not git's own. */
export function confine(root: string, path: string): string {
  const real = realPath(resolve(root, path));
  const isDanglingLink = !existsSync(real) && existsSync(dirname(real)) && isLink(real);
  if (isDanglingLink || !isWithin(root, real) || /(^|\/)\.git(\/|$)/i.test(relative(root, real))) {
    throw new Problem(
      `${path} leads outside the worktree's files.`,
      "Use a path inside the repository, and not in .git.",
    );
  }
  return real;
}

function isLink(path: string): boolean {
  return lstatSync(dirname(path)).isDirectory() && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

export async function readInside(root: string, path: string): Promise<Buffer | undefined> {
  const real = confine(root, path);
  const found = existsSync(real) ? await stat(real) : undefined;
  if (!found?.isFile()) return undefined;
  if (found.size > MAX_FILE_BYTES) throw tooLarge(path);
  return readFile(real, { flag: constants.O_RDONLY | constants.O_NOFOLLOW });
}

export async function writeInside(
  root: string,
  path: string,
  content: string | Uint8Array,
  mode = 0o666,
): Promise<void> {
  const real = confine(root, path);
  const { O_WRONLY, O_CREAT, O_TRUNC, O_NOFOLLOW, O_NONBLOCK } = constants;
  await mkdir(dirname(real), { recursive: true });
  await writeFile(real, content, { mode, flag: O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK });
}

/** The system's `rm` is quick on a node_modules. Some tools, such as Go, leave folders read-only. */
export async function removeFolder(path: string): Promise<void> {
  const script = 'rm -rf "$0" 2>/dev/null || { chmod -R u+rwX "$0"; rm -rf "$0"; }';
  await promisify(execFile)("/bin/sh", ["-c", script, path], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
  });
}
