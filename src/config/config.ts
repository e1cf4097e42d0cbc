import { join } from "node:path";
import { readTextFile } from "../base/files.ts";
import { BadInput } from "../base/problem.ts";
import { registerSecret } from "../base/scrub.ts";
import type { Locate } from "../base/validate.ts";
import type { ConfigFile } from "./file-schema.ts";
import { checkPlaced, type MarkdownRoutine, markdownFiles, readMarkdownRoutine } from "./markdown-routines.ts";
import { parseConfig } from "./parse.ts";
import { identityOf, resolveRepo } from "./repo.ts";
import { MANUAL, NIGHTLY } from "./schedules.ts";
import type { Limits, Repo, RepoKeys } from "./schema.ts";
import { readSecrets, type Secrets } from "./secrets.ts";

/** Merely listing one of these, to set its options, must not start it every night. A task with a goal is a job. */
const SPENDS_MONEY = ["task", "queue", "stages", "retro"];

/** One routine on one repository, as configured. */
export interface Job {
  repo: Repo;
  routine: string;
  /** Undefined if it only runs by hand. */
  cron: string | undefined;
  expiresIn: string | undefined;
  limits: Limits;
  options: Record<string, unknown>;
  /** The place of one of the job's own keys. */
  locate: Locate;
}

export interface Config extends Omit<ConfigFile, "repos" | "timezone"> {
  path: string;
  timezone: string;
  repos: Repo[];
  jobs: Job[];
  markdown: Map<string, MarkdownRoutine>;
  secrets: Secrets;
  locate: Locate;
}

/** `draft` is read in the place of the file. */
export function loadConfig(home: string, draft?: string): Config {
  const path = join(home, "sereno.yaml");
  const { file, locate } = parseConfig(draft ?? readTextFile(path) ?? "", path);
  for (const url of [file.webhook, file.heartbeat]) if (url) registerSecret(url);
  const config: Config = {
    ...file,
    path,
    timezone: file.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC",
    repos: [],
    jobs: [],
    markdown: new Map(
      [...markdownFiles(home)].map(([name, md]) => [name, readMarkdownRoutine(md, Object.keys(file.repos))]),
    ),
    secrets: readSecrets(home),
    locate,
  };
  const names = new Map<string, string>();
  for (const [name, keys] of Object.entries(file.repos)) {
    const place = (): string => locate(["repos", name, "source"]);
    const repo = resolveRepo(name, keys, { folder: home, apiUrl: file.github.apiUrl, defaults: file.defaults, place });
    const identity = identityOf(repo);
    const twin = names.get(identity);
    if (twin)
      throw new BadInput(
        `${place()}: ${name} is the same repository as ${twin}.`,
        "Keep one entry, or give each its own base or folder.",
      );
    names.set(identity, name);
    config.repos.push(repo);
    const listed = keys.routines ?? file.defaults.routines ?? { review: {} };
    const placed = [...config.markdown].flatMap(([routine, { repos }]) => (repos.includes(name) ? [routine] : []));
    for (const routine of new Set([...Object.keys({ ...file.defaults.routines, ...listed }), ...placed])) {
      config.jobs.push(makeJob(config, repo, routine, keys.routines, NIGHTLY));
    }
  }
  for (const [name, found] of config.markdown)
    checkPlaced(found, config.jobs.filter(({ routine }) => routine === name).length);
  return config;
}

/** The configured job, or one that runs by hand with the defaults. */
export function jobFor(config: Config, repo: Repo, routine: string): Job {
  const listed = config.jobs.find(
    (job) => job.repo.name === repo.name && job.repo.source === repo.source && job.routine === routine,
  );
  return { ...(listed ?? makeJob(config, repo, routine, undefined, MANUAL)), repo };
}

function makeJob(config: Config, repo: Repo, routine: string, own: RepoKeys["routines"], usualSchedule: string): Job {
  const shared = config.defaults.routines?.[routine];
  const markdown = config.markdown.get(routine);
  const listed = { ...shared, ...own?.[routine] };
  const { schedule: given, expiresIn, limits = {}, ...options } = { ...markdown?.entry, ...listed };
  const isOnlyOptions = SPENDS_MONEY.includes(routine) && !options.goal;
  const schedule = isOnlyOptions || usualSchedule === MANUAL ? (listed.schedule ?? MANUAL) : (given ?? usualSchedule);
  const isShared = ([key]: readonly PropertyKey[]): boolean =>
    shared !== undefined && (!own?.[routine] || (String(key) in shared && !(String(key) in own[routine])));
  return {
    repo,
    routine,
    cron: schedule === MANUAL ? undefined : schedule,
    expiresIn,
    limits,
    options,
    locate: (path) =>
      markdown && !(String(path[0]) in listed)
        ? markdown.locate(path)
        : config.locate([...(isShared(path) ? ["defaults"] : ["repos", repo.name]), "routines", routine, ...path]),
  };
}
