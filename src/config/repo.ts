import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { BadInput } from "../base/problem.ts";
import type { Repo, RepoKeys } from "./schema.ts";

const GIT_URL = /^([a-z][a-z+]*:\/\/|[\w.-]+@[\w.-]+:|[\w-]+(\.[\w-]+)+:)/;
const OWNER_AND_NAME = /^\w[\w-]*\/[\w.-]+$/;

export interface Surroundings {
  /** What a relative path starts from. */
  folder: string;
  apiUrl: string;
  defaults: RepoKeys;
  /** Where the source was written, for an error. */
  place(): string;
}

/** A repository's keys over the defaults, with its source resolved. */
export function resolveRepo(name: string, keys: RepoKeys & { source: string }, around: Surroundings): Repo {
  const { defaults, folder, apiUrl, place } = around;
  if (/^https?:\/\/[^/]*@/.test(keys.source)) {
    throw new BadInput(
      `${place()}: the source has a credential in its URL.`,
      "Take it out, and put GITHUB_TOKEN in secrets.env or use a git credential helper.",
    );
  }
  const path = expandPath(keys.source, folder);
  const exists = existsSync(path);
  const isOnGitHub = OWNER_AND_NAME.test(keys.source) && !exists;
  const local = exists ? realpathSync.native(path) : path;
  const { routines: _, ...merged } = { ...defaults, ...keys };
  const sandbox = merged.sandbox ?? { hosts: [], ports: [], read: [] };
  return {
    ...merged,
    name,
    source: isOnGitHub ? `${webOrigin(apiUrl)}/${keys.source}.git` : GIT_URL.test(keys.source) ? keys.source : local,
    github: keys.github ?? (isOnGitHub ? keys.source : undefined),
    env: { ...defaults.env, ...keys.env },
    slack: { ...defaults.slack, ...keys.slack },
    commit: { ...defaults.commit, ...keys.commit },
    pr: { ...defaults.pr, ...keys.pr },
    sandbox: sandbox === "off" ? sandbox : { ...sandbox, read: sandbox.read.map((item) => expandPath(item, folder)) },
  };
}

export function expandPath(path: string, folder: string = process.cwd()): string {
  return resolve(folder, path.replace(/^~(?=\/|$)/, homedir));
}

/** What makes two runs be on the same repository, whatever it is called. */
export function identityOf({ source, base, folder }: Repo): string {
  return JSON.stringify([source, base ?? "", folder ?? ""]);
}

export function isLocal({ source }: Repo): boolean {
  return isAbsolute(source);
}

/** Where the GitHub behind an API URL serves its pages and git. */
export function webOrigin(apiUrl: string): string {
  return new URL(apiUrl).origin.replace("://api.", "://");
}
