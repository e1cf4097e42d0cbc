import { existsSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { LowSync, type SyncAdapter } from "lowdb";
import type * as z from "zod";
import { asProblem, Problem } from "../base/problem.ts";
import { decodeText } from "../base/text.ts";
import { makeFolder, writeDurably } from "./durable.ts";
import { withLockSync } from "./lock.ts";

/** A state file that cannot be read. Reading only reports it; the loop sets it aside. */
export class Damaged extends Problem {
  readonly path: string;

  constructor(path: string, fault: string) {
    super(
      `${path} is damaged: ${fault}.`,
      `It is kept, as ${path}.damaged once a tick has seen it. Mend it and move it back, or start over with --again.`,
      { code: `damaged:${path}` },
    );
    this.path = path;
  }

  setAside(): void {
    const aside = `${this.path}.damaged`;
    withFolderLock(dirname(this.path), () => {
      if (!existsSync(this.path)) return;
      if (existsSync(aside)) renameSync(aside, `${aside}.${Date.now()}`);
      renameSync(this.path, aside);
    });
  }
}

/** A damaged file stops only its own run, so whoever reads many goes on with `instead`. */
export function unlessDamaged<T>(read: () => T, instead: (damage: Damaged) => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof Damaged) return instead(error);
    throw error;
  }
}

/** Changes to the documents of one folder happen one at a time, across processes. */
export function withFolderLock<T>(folder: string, work: () => T): T {
  makeFolder(folder);
  return withLockSync(join(folder, ".lock"), work);
}

interface DocumentOptions<T> {
  /** What it holds before its first write. Without this, a missing file is a fault. */
  empty?: () => T;
  /** It may start again from empty once a damaged copy is set aside. */
  renewable?: boolean;
}

/** One small JSON file, validated on reading. lowdb's own adapter neither syncs nor allows for a second process. */
export class Document<T> {
  readonly path: string;
  readonly #schema: () => z.ZodType<T>;
  readonly #options: DocumentOptions<T>;

  /** Building a schema takes time, so it is asked for only when there is something to check. */
  constructor(path: string, schema: () => z.ZodType<T>, options: DocumentOptions<T> = {}) {
    this.path = path;
    this.#schema = schema;
    this.#options = options;
  }

  exists(): boolean {
    return existsSync(this.path) || existsSync(`${this.path}.damaged`);
  }

  read(): T {
    if (existsSync(this.path)) return this.#parse(readFileSync(this.path));
    const { empty, renewable } = this.#options;
    if (empty && (renewable || !existsSync(`${this.path}.damaged`))) return empty();
    throw new Damaged(this.path, this.exists() ? "it could not be read" : "it is missing");
  }

  /** Does nothing if the file is there. */
  create(data: T): void {
    withFolderLock(dirname(this.path), () => {
      if (!this.exists()) new LowSync(this.#adapter(""), data).write();
    });
  }

  /** Reads, changes in place and writes, under the folder's lock. If `change` throws, nothing is written. */
  update<R>(change: (data: T) => R): R {
    return withFolderLock(dirname(this.path), () => {
      const data = this.read();
      const db = new LowSync(this.#adapter(serialise(data)), data);
      const result = change(db.data);
      db.write();
      return result;
    });
  }

  /** As `update`, for a list: `change` gives what it holds from now on. */
  replace<Item>(this: Document<Item[]>, change: (items: Item[]) => Item[]): void {
    this.update((items) => items.splice(0, items.length, ...change(items)));
  }

  #adapter(stored: string): SyncAdapter<T> {
    return {
      read: () => this.read(),
      write: (data) => {
        // Parsed first, so that nothing is stored which could not be read back.
        const text = serialise(this.#schema().parse(data));
        if (text !== stored) writeDurably(this.path, text);
      },
    };
  }

  #parse(bytes: Buffer): T {
    let value: unknown;
    try {
      value = JSON.parse(decodeText(bytes));
    } catch (error) {
      throw new Damaged(this.path, `it is not whole JSON (${asProblem(error).message})`);
    }
    // Compiling a schema costs more than it saves on documents this small.
    const parsed = this.#schema().safeParse(value, { jitless: true });
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    throw new Damaged(this.path, `${issue?.path.join(".") || "its top level"} is wrong (${issue?.message})`);
  }
}

function serialise(data: unknown): string {
  return `${JSON.stringify(data, null, 1)}\n`;
}
