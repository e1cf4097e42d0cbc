import { posix } from "node:path";
import { MEBIBYTE } from "../base/files.ts";
import { BadInput } from "../base/problem.ts";
import { gitBytes, gitProblem, items, tryGit } from "./git.ts";
import type { Snapshot } from "./types.ts";

export const MAX_FILE_BYTES = 64 * MEBIBYTE;
const MAX_LINKS = 8;

export function tooLarge(path: string): BadInput {
  return new BadInput(`${path} is larger than the limit of 64 MiB.`, "Check that it is the right file.");
}

interface Listing {
  gitDir: string;
  files: Map<string, { id: string; size: number; isLink: boolean }>;
}

/** One git process lists the commit, and one more serves all the reads asked for together. */
export class GitSnapshot implements Snapshot {
  readonly commit: string;
  readonly #gitDirs: string[];
  #listing: Promise<Listing> | undefined;
  #batch: { ids: Set<string>; blobs: Promise<Map<string, Buffer>> } | undefined;

  /** It reads from the first of `gitDirs` that has the commit. */
  constructor(commit: string, gitDirs: string[]) {
    this.commit = commit;
    this.#gitDirs = gitDirs;
  }

  async list(): Promise<string[]> {
    return [...(await this.#list()).files.keys()];
  }

  async read(path: string, linksFollowed = 0): Promise<Buffer | undefined> {
    const { gitDir, files } = await this.#list();
    const file = files.get(posix.normalize(path));
    if (!file || linksFollowed > MAX_LINKS) return undefined;
    if (file.size > MAX_FILE_BYTES) throw tooLarge(path);
    const content = await this.#blob(gitDir, file.id);
    if (!file.isLink) return content;
    const target = String(content);
    return posix.isAbsolute(target) ? undefined : this.read(posix.join(path, "..", target), linksFollowed + 1);
  }

  #list(): Promise<Listing> {
    this.#listing ??= listFiles(this.commit, this.#gitDirs);
    return this.#listing;
  }

  async #blob(gitDir: string, id: string): Promise<Buffer | undefined> {
    if (!this.#batch) {
      const ids = new Set<string>();
      const blobs = new Promise(setImmediate).then(() => {
        this.#batch = undefined;
        return readBlobs(gitDir, [...ids]);
      });
      this.#batch = { ids, blobs };
    }
    this.#batch.ids.add(id);
    return (await this.#batch.blobs).get(id);
  }
}

async function listFiles(commit: string, gitDirs: string[]): Promise<Listing> {
  let fault = "";
  for (const gitDir of gitDirs) {
    const { ok, stdout, stderr } = await tryGit(gitDir, ["ls-tree", "-r", "-l", "-z", "--full-tree", commit]);
    fault = stderr;
    if (!ok) continue;
    const files: Listing["files"] = new Map();
    for (const entry of items(stdout.toString())) {
      const tab = entry.indexOf("\t");
      const [mode, type, id = "", size] = entry.slice(0, tab).split(/ +/);
      if (type === "blob") files.set(entry.slice(tab + 1), { id, size: Number(size), isLink: mode === "120000" });
    }
    return { gitDir, files };
  }
  throw gitProblem(`Reading commit ${commit}`, fault);
}

export async function readBlobs(gitDir: string, ids: string[]): Promise<Map<string, Buffer>> {
  const output = await gitBytes(gitDir, ["cat-file", "--batch=%(objectsize)"], { input: `${ids.join("\n")}\n` });
  const blobs = new Map<string, Buffer>();
  let offset = 0;
  for (const id of ids) {
    const start = output.indexOf("\n", offset) + 1;
    const header = output.toString("utf8", offset, start);
    if (!/^\d+\n$/.test(header)) throw gitProblem("git cat-file", header);
    blobs.set(id, output.subarray(start, start + Number(header)));
    offset = start + Number(header) + 1;
  }
  return blobs;
}
