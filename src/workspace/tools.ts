import { existsSync } from "node:fs";
import { expandPath } from "../config/repo.ts";
import { runnerPath, toolchainPaths } from "./environment.ts";
import { chooseNode } from "./node-version.ts";
import { toolchainFor } from "./packages/toolchain.ts";
import type { Toolchain } from "./packages/types.ts";
import { realPath } from "./paths.ts";
import { privateFolders } from "./policy.ts";
import type { WorkspaceOptions } from "./types.ts";

/** What every command of a run is given. */
export interface Tools {
  toolchain: Toolchain;
  path: string[];
  hide: string[];
  read: string[];
  /** Says that the project's Node is not the one in use. */
  note: string | undefined;
}

/** All from the start commit, so that a change can neither drop a check nor send a registry's token elsewhere. */
export async function loadTools({ clone, repo, start, home, cacheDir, toolsDir }: WorkspaceOptions): Promise<Tools> {
  const snapshot = clone.snapshot(start.commit);
  const [toolchain, node] = await Promise.all([
    toolchainFor(snapshot, repo, { cacheDir: realPath(cacheDir), toolsDir: realPath(toolsDir) }),
    chooseNode(snapshot, repo.folder ?? "."),
  ]);
  const theirs = [home, ...(clone.local ? [clone.local.path] : [])].filter(existsSync).map(realPath);
  const hide = [...privateFolders(), ...theirs];
  const path = [...toolchain.path, ...(node.bin ? [node.bin] : []), ...runnerPath(theirs)];
  const listed = repo.sandbox === "off" ? [] : repo.sandbox.read;
  const opened = listed.map((place) => expandPath(place, clone.local?.path ?? home));
  const read = [...toolchainPaths(path, hide), ...[toolsDir, ...toolchain.read, ...opened].map(realPath)];
  return { toolchain, path, hide, read, note: node.note };
}
