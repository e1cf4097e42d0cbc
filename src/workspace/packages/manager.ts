import type { Layout } from "./layout.ts";
import type { Manifest } from "./manifest.ts";
import type { Layer } from "./npmrc.ts";
import type { Connection } from "./registries.ts";
import type { LockedPackage, Move, Project } from "./types.ts";

export type ManagerName = Project["manager"];

/** A new package manager is one more file in managers/ and one more line here. */
export const managers: Record<ManagerName, () => Promise<{ manager: Manager }>> = {
  npm: () => import("./managers/npm.ts"),
  pnpm: () => import("./managers/pnpm.ts"),
  yarn: () => import("./managers/yarn.ts"),
  berry: () => import("./managers/berry.ts"),
  bun: () => import("./managers/bun.ts"),
};

/** Paths here are from the project's folder. */
export interface Manager {
  command: string;
  /** Which program to run. Undefined means whichever is on PATH. */
  program(layout: Layout): Promise<Program | undefined>;
  declarations(layout: Layout): Promise<Declarations>;
  /** Registry settings from its own files, in .npmrc's words, weakest first. */
  settings?(layout: Layout): Promise<Layer[]>;
  parseLock(text: string, file: string, declared: Declarations): Lock;
  /** Settings for every command. They keep it to `cacheDir`, and stop it from retrying for minutes. */
  env(cacheDir: string, registry: string): Record<string, string>;
  /** Its own files as they stand in for the real ones during a download. */
  downloadFiles?(layout: Layout, connection: Connection): Promise<Record<string, string>>;
  /** A frozen install that runs none of the packages' code. */
  download(layout: Layout): Command;
  /** The lockfile as that install needs to see it. */
  lockForDownload?(text: string, connection: Connection, cacheDir: string): string;
  /** What finishes the install, given what has scripts. */
  build(layout: Layout, scripts: InstallScripts): Build;
  /** Files besides the manifests that it may change unasked. They are put back. */
  rewrites?: string[];
  /** Leaves the job's moves in the lockfile, which then agrees with the final ranges. */
  move(job: Job): Promise<void>;
}

export interface Program {
  /** The npm package that holds it. */
  package: string;
  /** The versions that suit the lockfile. */
  fits: string;
  /** The repository's own copy. */
  file?: string | undefined;
}

export interface Command {
  argv: string[];
  env?: Record<string, string>;
  /** It runs the repository's own code, so it gets no token. */
  anonymous?: boolean;
}

export interface Build {
  /** Empties node_modules first, for a manager that runs scripts only for what it has just put in place. */
  afresh?: boolean;
  commands: Command[];
}

export interface InstallScripts {
  /** The installed packages that have any, by their folders' names. */
  dependencies: string[];
  /** The lifecycle scripts of the project's own manifests. */
  own: { manifest: Manifest; names: string[] }[];
}

export interface Declarations {
  workspaces: string[];
  /** Catalog entries and overrides. */
  places: Place[];
  minimumAgeMs?: number | undefined;
}

/** Where a version range is written. */
export interface Place {
  role: "dependency" | "catalog" | "override";
  file: string;
  path: string[];
  /** The package's name as written there, without any selector around it. */
  key: string;
  spec: string;
  /** A catalog entry's catalog. */
  catalog?: string;
}

export interface Lock {
  packages: LockedPackage[];
  /** What the manifest in the folder `dir` gets for `key`. */
  versionOf(dir: string, key: string, spec: string): string | undefined;
}

/** A place's spec while the exact version is locked, and afterwards. */
export interface Edit {
  place: Place;
  move: Move;
  pinned: string;
  final: string;
}

export interface Job {
  layout: Layout;
  declared: Declarations;
  /** The default registry's URL. */
  registry: string;
  moves: Move[];
  edits: Edit[];
  /** Overrides that force the transitive moves. Each selector matches the uses whose range allows the new version. */
  pins: Record<string, string>;
  /** The packages locked before the move. */
  locked: LockedPackage[];
  /** Nothing younger may be added. Zero sets no limit. */
  minimumAgeMs: number;
  /** Writes the manifests with pinned, final or original specs, undoing every `adjust`. */
  write(form: "pinned" | "final" | "original"): Promise<void>;
  /** Changes a file until the next `write`. */
  adjust(file: string, change: (text: string | undefined) => string): Promise<void>;
  editLock(change: (text: string) => string): Promise<void>;
  /** Runs the manager with the registries' tokens. A refusal ends the move. */
  run(command: Command): Promise<void>;
}
