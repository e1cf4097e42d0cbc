// Which protected paths a branch changes, as git has it.
import type { Clone } from "../../workspace/clone.ts";
import { git, items } from "../../workspace/git.ts";
import { hooksPathOf } from "../../workspace/hook.ts";
import { importsOf } from "../../workspace/imports.ts";
import { readBlobs } from "../../workspace/snapshot.ts";
import type { Snapshot } from "../../workspace/types.ts";
import { type Link, protectedAmong } from "./protected.ts";

/** `commit` left the base at `fork`, and the base is now at `tip`. `more` are the owner's own globs. */
export async function protectedTouched(
  clone: Clone,
  { tip, fork, commit }: { tip: string; fork: string; commit: string },
  more: string[] = [],
): Promise<string[]> {
  const hooks = await hooksPathOf(clone);
  const links = [...(await linksIn(clone, tip)), ...(await linksIn(clone, commit))];
  const imported = await importedIn(clone.snapshot(tip), links);
  return protectedAmong(await clone.changedFiles(fork, commit), [...more, ...(hooks ? [hooks] : [])], links, imported);
}

/** What the rules import is rules too, and so is what that imports. A folder is not imported. */
async function importedIn(snapshot: Snapshot, links: Link[]): Promise<string[]> {
  const files = await snapshot.list();
  const texts = files.filter((path) => /\.(mdx?|markdown|txt)$/i.test(path));
  const [read, imported] = [new Set<string>(), new Set<string>()];
  const isFolder = (path: string): boolean => path === "." || files.some((file) => file.startsWith(`${path}/`));
  for (;;) {
    const unread = protectedAmong(texts, [], links, [...imported]).filter((path) => !read.has(path));
    if (unread.length === 0) return [...imported];
    for (const path of unread) read.add(path);
    const named = new Set((await Promise.all(unread.map((path) => importsOf(snapshot, path)))).flat());
    for (const path of named) if (!isFolder(path)) imported.add(path);
  }
}

async function linksIn({ gitDir }: Clone, commit: string): Promise<Link[]> {
  const entries = items(await git(gitDir, ["ls-tree", "-r", "-z", "--full-tree", commit]));
  const links = entries.flatMap((entry) => {
    const [, id, path] = /^120000 blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    return id && path ? [{ id, path }] : [];
  });
  const targets = await readBlobs(
    gitDir,
    links.map(({ id }) => id),
  );
  return links.map(({ id, path }) => ({ path, target: String(targets.get(id)) }));
}
