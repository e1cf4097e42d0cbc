import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { digest } from "../base/digest.ts";
import { DAY } from "../base/time.ts";
import { writeWhole } from "../base/write.ts";

const KEPT_MS = 14 * DAY;

const answer = z.object({ tag: z.string(), data: z.unknown(), hasNext: z.boolean().optional() });
export type Answer = z.infer<typeof answer>;

/** GitHub's earlier answers, each with the tag that tells whether it still holds. Losing one costs a request. */
export class Answers {
  readonly #folder: string;
  #swept: Promise<void> | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  read(question: unknown): Promise<Answer | undefined> {
    return readFile(join(this.#folder, digest(question)), "utf8")
      .then((text) => answer.parse(JSON.parse(text)))
      .catch(() => undefined);
  }

  async write(question: unknown, given: Answer): Promise<void> {
    this.#swept ??= this.#sweep();
    await this.#swept;
    const text = JSON.stringify(given, (_, value) => (typeof value === "bigint" ? String(value) : value));
    writeWhole(join(this.#folder, digest(question)), text, { mode: 0o600 });
  }

  async #sweep(): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    const paths = (await readdir(this.#folder)).map((name) => join(this.#folder, name));
    await Promise.allSettled(
      paths.map(async (path) => (await stat(path)).mtimeMs < Date.now() - KEPT_MS && rm(path, { force: true })),
    );
  }
}
