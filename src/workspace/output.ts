import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { scrub } from "../base/scrub.ts";

const HEAD_BYTES = 1024 * 1024;
const TAIL_BYTES = 256 * 1024;
/** No secret is longer, so one cut in two by the cap lies within this distance of the cut. */
const LONGEST_SECRET = 4096;

/** A command's output in constant memory. The log gets the head line by line, and the tail at the end. */
export class Output {
  readonly #log: number | undefined;
  readonly #decoder = new StringDecoder();
  readonly #recent = Buffer.allocUnsafe(2 * TAIL_BYTES);
  #recentBytes = 0;
  #totalBytes = 0;
  /** Text that waits for the end of its line, since a secret may go on in the next chunk. */
  #unfinished = "";
  #headBytes = 0;

  constructor(log: string | undefined) {
    if (log === undefined) return;
    mkdirSync(dirname(log), { recursive: true });
    this.#log = openSync(log, "a", 0o600);
  }

  add(chunk: Buffer): void {
    this.#totalBytes += chunk.length;
    this.#remember(chunk.subarray(-TAIL_BYTES));
    if (this.#log === undefined || this.#headBytes >= HEAD_BYTES) return;
    this.#headBytes += chunk.length;
    const text = this.#decoder.write(chunk);
    const lineEnd = text.lastIndexOf("\n") + 1;
    if (lineEnd > 0) {
      writeFileSync(this.#log, scrub(this.#unfinished + text.slice(0, lineEnd)));
      this.#unfinished = "";
    }
    this.#unfinished += text.slice(lineEnd);
  }

  /** Completes the log and returns the end of the output. */
  finish(): string {
    const recent = this.#recent.subarray(0, this.#recentBytes).subarray(-TAIL_BYTES);
    const tail = recent.length < this.#totalBytes ? afterCut(scrub(recent.toString())) : scrub(recent.toString());
    if (this.#log === undefined) return tail;
    const unlogged = this.#totalBytes - this.#headBytes;
    if (unlogged <= recent.length) {
      writeFileSync(this.#log, scrub(this.#unfinished + this.#decoder.end(recent.subarray(recent.length - unlogged))));
    } else {
      const head = scrub(this.#unfinished).slice(0, -LONGEST_SECRET);
      writeFileSync(this.#log, `${head}\n[about ${unlogged - recent.length} bytes left out]\n${tail}`);
    }
    return tail;
  }

  close(): void {
    if (this.#log !== undefined) closeSync(this.#log);
  }

  #remember(bytes: Buffer): void {
    if (this.#recentBytes + bytes.length > this.#recent.length) {
      this.#recent.copyWithin(0, this.#recentBytes - TAIL_BYTES, this.#recentBytes);
      this.#recentBytes = TAIL_BYTES;
    }
    this.#recentBytes += bytes.copy(this.#recent, this.#recentBytes);
  }
}

/** Drops the first, partial line, which may hold the second half of a secret. */
function afterCut(text: string): string {
  return text.slice(text.slice(0, LONGEST_SECRET).indexOf("\n") + 1 || LONGEST_SECRET);
}
