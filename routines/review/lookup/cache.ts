import { mkdirSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest, type Registry, z } from "../../../src/index.ts";
import { summary } from "./packument.ts";

const entry = z.object({ name: z.string(), etag: z.string().optional(), modified: z.string().optional(), summary });

export type Entry = z.infer<typeof entry>;

/**
 * One registry's answers, a file for each package. A file's time is when the registry last vouched for it.
 * Everything here can be fetched again, so a fault in reading or writing only costs a request.
 */
export class Cache {
  readonly #folder: string;

  constructor(cacheDir: string, { url, authorization }: Registry) {
    // What one token may see is not shown to a repository with another.
    this.#folder = join(cacheDir, "packages-1", digest([url, authorization]).slice(0, 16));
    attempt(() => mkdirSync(this.#folder, { recursive: true }));
  }

  read(name: string): (Entry & { confirmedAt: number }) | undefined {
    return attempt(() => {
      const file = statSync(this.#path(name), { throwIfNoEntry: false });
      const found = file && entry.parse(JSON.parse(readFileSync(this.#path(name), "utf8")));
      // Names that differ only in case share a file on macOS.
      return file && found?.name === name ? { ...found, confirmedAt: file.mtimeMs } : undefined;
    });
  }

  write(found: Entry): void {
    const path = this.#path(found.name);
    attempt(() => {
      writeFileSync(`${path}.${process.pid}`, JSON.stringify(found));
      renameSync(`${path}.${process.pid}`, path);
    });
  }

  confirm(name: string): void {
    attempt(() => utimesSync(this.#path(name), new Date(), new Date()));
  }

  #path(name: string): string {
    return `${this.#folder}/${encodeURIComponent(name)}.json`;
  }
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
