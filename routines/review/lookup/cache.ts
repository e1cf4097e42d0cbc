import { mkdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { digest, orNothing, type Registry, writeWhole } from "../../../src/index.ts";
import { compare } from "../versions.ts";
import { unpack } from "./body.ts";
import { readPackument, summary } from "./packument.ts";

const entry = z.object({
  name: z.string(),
  /** The lowest version that `found` covers. */
  floor: z.string(),
  /** The headers that ask whether it has changed. */
  conditions: z.record(z.string().regex(/^if-[a-z-]+$/), z.string().regex(/^[ -~]+$/)),
  found: summary,
});

type Entry = z.infer<typeof entry>;

export interface Kept extends Entry {
  confirmedAt: number;
  /** Notes that the registry has just vouched for it. */
  confirm(): void;
}

/**
 * One registry's answers, a file for each package: a line with the releases in use and above, then the answer as it
 * was sent, for a repository that is further behind. The file's time is when the registry last vouched for it.
 * All of it can be fetched again, so a fault in reading or writing only costs a request.
 */
export class Cache {
  readonly #folder: string;

  constructor(cacheDir: string, { url, authorization }: Registry) {
    // What one token may see is not shown to a repository with another.
    this.#folder = join(cacheDir, "packuments-2", digest([url, authorization]).slice(0, 16));
    orNothing(() => mkdirSync(this.#folder, { recursive: true }));
  }

  read(name: string, floor: string): Kept | undefined {
    const path = this.#path(name);
    return orNothing(() => {
      const confirmedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
      if (confirmedAt === undefined) return undefined;
      const bytes = readFileSync(path);
      const end = bytes.indexOf("\n");
      const stored = entry.parse(JSON.parse(bytes.toString("utf8", 0, end)));
      // Names that differ only in case share a file on macOS.
      if (stored.name !== name) return undefined;
      if (compare(stored.floor, floor) <= 0) {
        return { ...stored, confirmedAt, confirm: () => orNothing(() => utimesSync(path, new Date(), new Date())) };
      }
      const raw = bytes.subarray(end + 1);
      const found = readPackument(unpack(raw), floor);
      return found && { ...stored, found, confirmedAt, confirm: () => this.write({ ...stored, floor, found }, raw) };
    });
  }

  write(stored: Entry, raw: Buffer): void {
    const content = Buffer.concat([Buffer.from(`${JSON.stringify(stored)}\n`), raw]);
    orNothing(() => writeWhole(this.#path(stored.name), content));
  }

  #path(name: string): string {
    return `${this.#folder}/${encodeURIComponent(name)}.answer`;
  }
}
