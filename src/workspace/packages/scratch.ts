import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Tree } from "../types.ts";
import type { Layout } from "./layout.ts";

/** Changes to a worktree's files that can be taken back. Paths are from the project's folder. */
export class Scratch {
  readonly #originals = new Map<string, Buffer | undefined>();
  readonly #tree: Tree;
  readonly #layout: Layout;

  constructor(tree: Tree, layout: Layout) {
    this.#tree = tree;
    this.#layout = layout;
  }

  /** The file as it was when first seen, which `restore` brings back whoever changes it. */
  async keep(file: string): Promise<Buffer | undefined> {
    if (!this.#originals.has(file)) this.#originals.set(file, await this.#tree.read(this.#layout.at(file)));
    return this.#originals.get(file);
  }

  async write(file: string, content: string | Uint8Array): Promise<void> {
    await this.keep(file);
    await this.#tree.write(this.#layout.at(file), content);
  }

  async restore(): Promise<void> {
    for (const [file, bytes] of this.#originals) {
      const now = await this.#tree.read(this.#layout.at(file));
      if (!bytes) await remove(this.#tree, this.#layout, file);
      else if (!now?.equals(bytes)) await this.#tree.write(this.#layout.at(file), bytes);
    }
  }
}

export function remove(tree: Tree, layout: Layout, file: string): Promise<void> {
  return rm(join(tree.path, layout.at(file)), { recursive: true, force: true });
}
