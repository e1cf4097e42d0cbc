// Node's first use of a standard stream loads its network code, a tenth of a quick command's time. These do without.
import { fstatSync, writeSync } from "node:fs";

export type StreamName = "stdout" | "stderr";

const DESCRIPTORS = { stdout: 1, stderr: 2 };

const terminals: Partial<Record<StreamName, boolean>> = {};

export function isTerminal(name: StreamName): boolean {
  terminals[name] ??= fstatSync(DESCRIPTORS[name]).isCharacterDevice() && process[name].isTTY === true;
  return terminals[name];
}

const streams: Partial<Record<StreamName, NodeJS.WriteStream>> = {};

/** Whatever does not fit at once goes through Node's stream, and so does all that follows it. */
export function writeOut(text: string, name: StreamName = "stdout"): void {
  const bytes = Buffer.from(text);
  const written = streams[name] ? 0 : writeAtOnce(name, bytes);
  if (written === bytes.length) return;
  // A reader that has seen enough, such as `head`, is no fault.
  streams[name] ??= process[name].on("error", () => {});
  streams[name].write(bytes.subarray(written));
}

function writeAtOnce(name: StreamName, bytes: Buffer): number {
  try {
    return writeSync(DESCRIPTORS[name], bytes);
  } catch {
    return 0;
  }
}
