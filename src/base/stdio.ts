// Node's first use of a standard stream loads its network code, a tenth of a quick command's time. These do without.
import { fstatSync, writeSync } from "node:fs";

export type StreamName = "stdout" | "stderr";

export function isTerminal(name: StreamName): boolean {
  return fstatSync(name === "stdout" ? 1 : 2).isCharacterDevice() && process[name].isTTY === true;
}

let stream: NodeJS.WriteStream | undefined;

/** Whatever does not fit at once goes through Node's stream, and so does all that follows it. */
export function writeOut(text: string): void {
  const bytes = Buffer.from(text);
  const written = stream ? 0 : writeAtOnce(bytes);
  if (written === bytes.length) return;
  // A reader that has seen enough, such as `head`, is no fault.
  stream ??= process.stdout.on("error", () => {});
  stream.write(bytes.subarray(written));
}

function writeAtOnce(bytes: Buffer): number {
  try {
    return writeSync(1, bytes);
  } catch {
    return 0;
  }
}
