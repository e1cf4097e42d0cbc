import { access, constants, mkdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { digest } from "../base/digest.ts";
import { shellWord } from "../base/text.ts";
import { writeWhole } from "../base/write.ts";
import type { Clone } from "./clone.ts";
import { git } from "./git.ts";
import type { Start } from "./types.ts";

/** Where repositories keep the hooks that their install step turns on. */
const TRACKED = [".husky", ".githooks"];

/**
 * The repository's pre-push hook as a shell line for a worktree, called as git would call it. The runner's own git
 * runs no hook, so this is how one is honoured: as a check, in the sandbox.
 */
export async function prePushHook(clone: Clone, start: Start): Promise<string | undefined> {
  const hook = await findHook(clone, start);
  if (!hook) return undefined;
  const refs = `HEAD $(git rev-parse HEAD) refs/heads/sereno ${start.commit}`;
  return `cd "$(git rev-parse --show-toplevel)" && echo "${refs}" | ${hook} origin origin`;
}

/** The user's `core.hooksPath`, and not the one with which the runner turns hooks off. */
export async function hooksPathOf(clone: Clone): Promise<string | undefined> {
  const settings = await clone.settings();
  const [, path] = ["global", "local"].flatMap((scope) => settings.matching(/^core\.hookspath$/, scope)).at(-1) ?? [];
  // Husky points git at its own wrappers, in `_`.
  const folder = path?.replace(/^~(?=\/)/, homedir()).replace(/^\.\/|\/_\/?$/g, "");
  // From the checkout's root, as a change names its files, however it was written.
  return folder && clone.local ? relative(clone.local.path, resolve(clone.local.path, folder)) || "." : folder;
}

async function findHook(clone: Clone, start: Start): Promise<string | undefined> {
  const { local } = clone;
  const configured = await hooksPathOf(clone);
  const folder = local && configured && resolve(local.path, configured);
  const own = local && folder ? [relative(local.path, folder)] : [];
  for (const path of [...own, ...TRACKED]
    .map((name) => join(name, "pre-push"))
    .filter((name) => !name.startsWith(".."))) {
    const text = await clone.snapshot(start.commit).read(path);
    if (text) return `${interpreterOf(text)} ${shellWord(path)}`;
  }
  if (!local) return undefined;
  const common = await git(local.gitDir, ["rev-parse", "--path-format=absolute", "--git-common-dir"]);
  const path = join(folder || join(common, "hooks"), "pre-push");
  const text = await access(path, constants.X_OK).then(
    () => readFile(path),
    () => undefined,
  );
  if (!text) return undefined;
  // The sandbox can read the private clone, and not the user's repository.
  const name = `pre-push-${digest(text.toString("base64")).slice(0, 8)}`;
  await mkdir(clone.gitDir, { recursive: true });
  writeWhole(join(clone.gitDir, name), text, { mode: 0o700 });
  return `"$(git rev-parse --git-common-dir)/${name}"`;
}

/** A tracked hook need not be executable: Husky runs its own with `sh -e`. */
function interpreterOf(text: Buffer): string {
  return /^#!(.+)/.exec(text.toString())?.[1]?.trim().split(/\s+/).map(shellWord).join(" ") ?? "sh -e";
}
