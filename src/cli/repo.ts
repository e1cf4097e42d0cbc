import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { BadInput } from "../base/problem.ts";
import { slug } from "../base/text.ts";
import { suggest } from "../base/validate.ts";
import type { Config } from "../config/config.ts";
import { expandPath, isLocal, resolveRepo } from "../config/repo.ts";
import type { Repo } from "../config/schema.ts";

/** A configured name, a path, a git URL or owner/name; by default, the repository that the current folder is in. */
export function findRepo(config: Config, given: string | undefined): Repo {
  const named = config.repos.find(({ name }) => name === given);
  if (named) return named;
  const path = expandPath(given ?? ".");
  const root = existsSync(path) ? rootOf(realpathSync.native(path)) : undefined;
  const [only, another] = config.repos;
  if (given === undefined && only && !another && !root) return only;

  const folder = root && given !== undefined ? relative(root, realpathSync.native(path)) || undefined : undefined;
  const source = root ?? given ?? path;
  const name = slug(basename(folder ?? source).replace(/\.git$/, "")).slice(0, 60) || "repo";
  const around = {
    folder: process.cwd(),
    apiUrl: config.github.apiUrl,
    defaults: config.defaults,
    place: () => "The command line",
  };
  const repo = resolveRepo(name, { source, ...(folder && { folder }) }, around);
  if (!root && isLocal(repo)) {
    const names = config.repos.map((listed) => listed.name);
    const fault = existsSync(path) ? "is not in a git repository." : `does not exist.${suggest(given ?? "", names)}`;
    throw new BadInput(
      `${path} ${fault}`,
      `Give the path of a git repository, a git URL, owner/name, or a name from ${config.path}.`,
    );
  }
  const listed = config.repos.filter((other) => other.source === repo.source);
  return listed.find((other) => other.folder === repo.folder) ?? (folder ? undefined : listed[0]) ?? repo;
}

/** For a command that takes only names from the config. */
export function namedRepo({ repos, path }: Config, name: string): Repo {
  const found = repos.find((repo) => repo.name === name);
  if (found) return found;
  const names = repos.map((repo) => repo.name);
  throw new BadInput(
    `${path} has no repository named "${name}".${suggest(name, names)}`,
    "Give a name from it, or none.",
  );
}

function rootOf(path: string): string | undefined {
  const isRoot =
    existsSync(join(path, ".git")) || ["HEAD", "objects", "refs"].every((part) => existsSync(join(path, part)));
  return isRoot ? path : dirname(path) === path ? undefined : rootOf(dirname(path));
}

export function withSandboxFlag(repo: Repo, { sandbox }: { sandbox?: boolean }): Repo {
  return sandbox === false ? { ...repo, sandbox: "off" } : repo;
}
