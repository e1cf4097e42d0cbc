import type { Repo } from "../../config/schema.ts";
import type { Snapshot, Tree } from "../types.ts";
import type { Move, MoveResult, Project, Toolchain } from "./types.ts";

/** toolchain.ts. `toolsDir` is shared by all repositories, readable but not writable in the sandbox. */
export declare function toolchainFor(
  snapshot: Snapshot,
  repo: Repo,
  dirs: { cacheDir: string; toolsDir: string },
): Promise<Toolchain>;

/** project.ts. Undefined without a package.json in `repo.folder`. A bad manifest or lockfile is a BadInput naming its line. */
export declare function readProject(snapshot: Snapshot, repo: Repo): Promise<Project | undefined>;

/** move.ts. Changes only version strings and the lockfile. Nothing it drags in is published after `before`. */
export declare function moveVersions(
  tree: Tree,
  project: Project,
  moves: Move[],
  options: { before: Date },
): Promise<MoveResult>;
