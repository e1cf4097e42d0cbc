import { appendFileSync, existsSync, readFileSync } from "node:fs";

const NEWLINE = 10;

/** Every run-id, a line each, oldest first. Searching it is far quicker than listing 100,000 folders. */
export class RunIndex {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  add(id: string): void {
    // The newline goes first, so that a line cut short by a full disk cannot swallow the next.
    appendFileSync(this.#path, `\n${id}`, { mode: 0o600, flush: true });
  }

  /** Newest first. A crash can leave an id here that has no run. */
  *containing(part: string): Generator<string> {
    const bytes = existsSync(this.#path) ? readFileSync(this.#path) : Buffer.alloc(0);
    const seen = new Set<string>();
    for (let before = bytes.length - 1; before >= 0; ) {
      const found = bytes.lastIndexOf(part, before);
      if (found < 0) return;
      const start = bytes.lastIndexOf(NEWLINE, found) + 1;
      const end = bytes.indexOf(NEWLINE, start);
      const id = bytes.toString("latin1", start, end < 0 ? undefined : end);
      if (id && !seen.has(id)) yield id;
      seen.add(id);
      before = start - 2;
    }
  }
}
