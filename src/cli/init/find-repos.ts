// Finds repositories, and reads what each is built with. Nothing is run, and nothing written to them.

import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { entriesOf } from "../../base/files.ts";
import type { Config } from "../../config/config.ts";
import { isLocal } from "../../config/repo.ts";
import type { Repo } from "../../config/schema.ts";
import { LocalRepo, Settings } from "../../workspace/local-repo.ts";
import { readLayout } from "../../workspace/packages/layout.ts";
import { defaultChecks } from "../../workspace/packages/toolchain.ts";
import { githubRepoOf } from "../../workspace/remote.ts";
import type { Snapshot } from "../../workspace/types.ts";

/** Not Documents or Desktop: looking there makes macOS ask, and the service could not read them. */
const USUAL_FOLDERS = ["code", "src", "dev", "git", "repos", "work", "projects", "Code", "Developer", "Projects"];
const DEEPEST = 3;

export interface Project {
  manager: string;
  checks: string[];
}

/** The repositories with a package.json, in the folder or a few levels down. */
export function projectsUnder(folder: string, depth = DEEPEST): string[] {
  if (existsSync(join(folder, ".git"))) return existsSync(join(folder, "package.json")) ? [realpathSync(folder)] : [];
  return (depth > 0 ? entriesOf(folder) : [])
    .filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
    .flatMap(({ name }) => projectsUnder(join(folder, name), depth - 1));
}

export function nearbyProjects(): string[] {
  const here = process.cwd();
  const inHome = entriesOf(homedir()).map(({ name }) => name);
  const folders = inHome.filter((name) => USUAL_FOLDERS.includes(name)).map((name) => join(homedir(), name));
  const isTooWide = `${realpathSync(homedir())}/`.startsWith(here.replace(/\/?$/, "/"));
  return [...new Set([...(isTooWide ? [] : [here]), ...folders].flatMap((folder) => projectsUnder(folder)))];
}

/** Undefined without a package.json. */
export async function projectIn(snapshot: Snapshot, repo: Repo): Promise<Project | undefined> {
  const layout = await readLayout(snapshot, repo);
  return (
    layout && { manager: layout.manager.command, checks: repo.checks?.map(({ run }) => run) ?? defaultChecks(layout) }
  );
}

export async function isOnGitHub({ github }: Config, repo: Repo): Promise<boolean> {
  const local = isLocal(repo) ? new LocalRepo(repo.source) : undefined;
  const remote = local ? local.remote(await Settings.of(local.gitDir))?.url : repo.source;
  return Boolean(remote && (repo.github ?? githubRepoOf(remote, github.apiUrl)));
}
