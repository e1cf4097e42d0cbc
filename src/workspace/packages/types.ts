import type { Repo } from "../../config/schema.ts";
import type { Snapshot, Tree } from "../types.ts";

/** What a worktree needs before a command can run in it. A repository of another ecosystem has an empty one. */
export interface Toolchain {
  /** The checks found in package.json, for a repository that lists none. */
  checks: string[];
  /** The registries' hosts, which a change's own command may reach. */
  hosts: string[];
  /** The proxy that leads to them, and the host names that are reached without it. */
  proxy?: string | undefined;
  noProxy?: string[];
  /** For every command: cache and registry settings, and no credential. */
  env: Record<string, string>;
  /** Folders to put first on PATH, such as that of the package manager's named version. */
  path: string[];
  /** Paths that every command may read: the package manager's own files. */
  read: string[];
  /** Downloads with the token and scripts off, then runs the scripts without it. All through `tree.spawn`. */
  install(tree: Tree): Promise<void>;
}

export type Files = Pick<Snapshot, "list" | "read">;

/** A project's manifests and lockfile at one commit. */
export interface Project {
  manager: "npm" | "pnpm" | "yarn" | "berry" | "bun";
  /** Its path from the repository's root, or undefined if there is none. */
  lockfile: string | undefined;
  /** The root manifest's `engines.node`. */
  nodeRange: string | undefined;
  /** One entry for each place where a registry package is asked for, in any workspace. */
  dependencies: Dependency[];
  /** Those that come from git, a path or a URL. Workspace links are not listed. */
  unmanaged: { name: string; spec: string }[];
  /** Every registry package in the lockfile. */
  locked: LockedPackage[];
  /** Overrides and resolutions by real package name. `$name` references are left out. */
  overrides: { name: string; range: string }[];
  /** The release age that the package manager's own settings ask for. */
  minimumAgeMs: number | undefined;
  registryFor(name: string): Registry;
  /** Where it was read from. Only `moveVersions` looks at it. */
  origin: { repo: Repo; files: Files };
}

export interface Dependency {
  /** The key in the manifest, which differs from `name` for an alias. */
  key: string;
  /** Its name in the registry. */
  name: string;
  /** With `npm:` and `catalog:` resolved. It may be a tag. */
  range: string;
  kind: "prod" | "dev" | "optional";
  /** The manifest's path from the repository's root. */
  manifest: string;
  locked: string | undefined;
}

export interface LockedPackage {
  name: string;
  version: string;
  /** Where it is downloaded from, if the lockfile says. */
  address?: string | undefined;
  /** Its own dependencies as locked. `range` is there if the lockfile records it. */
  needs: { name: string; version: string; range?: string }[];
  /** A digest of the whole entry, to tell when it was rewritten at the same version. */
  fingerprint: string;
}

export interface Registry {
  /** Ends with a slash. */
  url: string;
  /** True for npm's built-in default, whose package names are not private. */
  isPublic: boolean;
  authorization: string | undefined;
  proxy: string | undefined;
  ca: string[] | undefined;
  /** `strict-ssl=false`. */
  insecure?: boolean;
  /** The host that the lockfile has this package from, where the settings would send its name to the public registry. */
  lockedFrom?: string;
}

/** Moves every use of `name` that is locked at `from` to exactly `to`, keeping each range's style. */
export interface Move {
  name: string;
  from: string;
  to: string;
  /** In the lockfile alone. */
  transitive?: boolean;
  /** It fixes an advisory, so no minimum age holds it back. */
  urgent?: boolean;
}

export type MoveResult =
  /** `project` is read back from the worktree, and holds exactly the versions asked for. */
  | { ok: true; project: Project }
  /** The package manager refused the set, or locked something else. An unreachable registry throws an Outage. */
  | { ok: false; command: string; lines: string };
