import type { Repo } from "../../config/schema.ts";
import type { Snapshot, Tree } from "../types.ts";
import type { Move, MoveResult, Project } from "./types.ts";

export { splitName } from "./name.ts";
export type * from "./types.ts";

/** Undefined without a package.json in `repo.folder`. A bad manifest or lockfile is a BadInput naming its line. */
export async function readProject(snapshot: Snapshot, repo: Repo): Promise<Project | undefined> {
  return (await import("./project.ts")).readProject(snapshot, repo);
}

/** Changes only version strings and the lockfile. What it drags in is older than `before`, if the manager can tell. */
export async function moveVersions(
  tree: Tree,
  project: Project,
  moves: Move[],
  options: { before: Date },
): Promise<MoveResult> {
  return (await import("./move.ts")).moveVersions(tree, project, moves, options);
}
