import { homedir } from "node:os";
import { isMap, isScalar, Scalar } from "yaml";
import { BadInput } from "../../base/problem.ts";
import type { Config } from "../../config/config.ts";
import { expandPath, identityOf, isLocal } from "../../config/repo.ts";
import { NIGHTLY } from "../../config/schedules.ts";
import type { Repo } from "../../config/schema.ts";
import { cloneOf } from "../../github/connect.ts";
import { Settings } from "../../workspace/local-repo.ts";
import { openContext } from "../context.ts";
import { findRepo } from "../repo.ts";
import { editConfig, setKey } from "./config-file.ts";
import { nearbyProjects, type Project, projectIn, projectsUnder } from "./find-repos.ts";
import type { Setup } from "./setup.ts";

export interface AddedRepo extends Partial<Project> {
  name: string;
  source: string;
}

/** The repositories to add: those named, or chosen from those nearby. None is in the config yet. */
export async function chooseRepos({ talk }: Setup, config: Config, given: string[]): Promise<Repo[]> {
  const unlisted = (repos: Repo[]): Repo[] =>
    [...new Map(repos.map((repo) => [identityOf(repo), repo])).values()].filter((repo) => !config.repos.includes(repo));
  if (given.length > 0) return unlisted(given.flatMap((place) => reposAt(config, place)));

  const here = config.repos.length === 0 ? currentRepo(config) : [];
  if (!talk.canAsk) {
    if (here.length + config.repos.length > 0) return here;
    throw new BadInput("No repository was named, and this folder is in none.", "Name one: sereno init ~/code/app");
  }
  const found = unlisted([...here, ...nearbyProjects().map((path) => findRepo(config, path))]);
  const choices = found.map((repo, value) => ({ value, label: shortPath(repo.source) }));
  const message = `Which ${config.repos.length > 0 ? "other " : ""}repositories should sereno review?`;
  const marked = found.length === 1 && config.repos.length === 0 ? [0] : here.map((_, index) => index);
  const picked = found.length > 0 ? await talk.pick(message, choices, marked) : [];
  if (picked.length + config.repos.length > 0) return found.filter((_, index) => picked.includes(index));
  return talk.untilItWorks(async () => {
    const needed = (text: string): string | undefined => (text ? undefined : "sereno needs one to work on.");
    return reposAt(config, await talk.text("Where is a repository? A path, a git URL or owner/name", needed));
  });
}

/** Each is read at its base branch, as a night will. One that cannot be read is left out, unless it is the only one. */
export async function addRepos(setup: Setup, repos: Repo[]): Promise<AddedRepo[]> {
  const added: AddedRepo[] = [];
  for (const repo of repos) {
    try {
      added.push(await addRepo(setup, repo));
    } catch (error) {
      if (repos.length === 1) throw error;
      setup.talk.warn(`${shortPath(repo.source)} was left out.`);
      setup.talk.warnOf(error);
      process.exitCode = 1;
    }
  }
  return added;
}

async function addRepo({ home, flags, talk }: Setup, repo: Repo): Promise<AddedRepo> {
  const context = openContext(flags);
  const clone = cloneOf(context, repo);
  const { local } = clone;
  const settings = local && (await Settings.of(local.gitDir));
  const tip = settings && (await local.refs()).tip(repo.base, local.remote(settings)?.name, settings);
  const project = await projectIn(clone.snapshot((tip ?? (await clone.start({ allowStale: true }))).commit), repo);

  const taken = new Set(context.config.repos.map(({ name }) => name));
  let name = repo.name;
  for (let number = 2; taken.has(name); number++) name = `${repo.name.slice(0, 55)}-${number}`;
  const source = isLocal(repo) ? shortPath(repo.source) : repo.source;
  const found = describe(project);
  editConfig(home, (document) => {
    const schedule = Object.assign(new Scalar(flags.schedule ?? NIGHTLY), { type: Scalar.QUOTE_DOUBLE });
    const routines = project ? { review: document.createNode({ schedule }, { flow: true }) } : {};
    const isInherited = context.config.defaults.routines && !flags.schedule;
    const entry = document.createNode({ source, folder: repo.folder, routines: isInherited ? undefined : routines });
    const first = isMap(entry) ? entry.items[0]?.key : undefined;
    if (isScalar(first)) first.commentBefore = ` ${found}`;
    setKey(document, ["repos", name], entry);
  });
  if (project?.checks.length) talk.done(`${name}: ${found}`);
  else talk.warn(`${name}: ${found}`);
  return { name, source: repo.source, ...project };
}

function describe(project: Project | undefined): string {
  if (!project) return "No package.json to review. Give it the command routine, or a `folder:`.";
  const { manager, checks } = project;
  if (checks.length === 0) return `Found ${manager}, and no checks. Add \`checks:\`, or updates go unverified.`;
  return `Found ${manager}, with the checks ${checks.join(", ").replace(/\s+/g, " ")}.`;
}

/** A repository, or a folder of them. */
function reposAt(config: Config, place: string): Repo[] {
  try {
    return [findRepo(config, place)];
  } catch (error) {
    const inside = projectsUnder(expandPath(place));
    if (inside.length === 0) throw error;
    return inside.map((path) => findRepo(config, path));
  }
}

function currentRepo(config: Config): Repo[] {
  try {
    return [findRepo(config, undefined)];
  } catch (error) {
    if (error instanceof BadInput) return [];
    throw error;
  }
}

export function shortPath(path: string): string {
  return path.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;
}
