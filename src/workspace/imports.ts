// The files that a repository's rules for agents take in, by `@path`.
import { posix } from "node:path";
import { decodeText } from "../base/text.ts";
import type { Snapshot } from "./types.ts";

const IMPORT = /(?<![^\s*_(])@((?:[^\s\\]|\\ )+)/g;
/** In code, it is only a mention. */
const CODE = /^ *(```|~~~)[\s\S]*?^ *\1|`[^`\n]*`/gm;

/** From the repository's root. They need not exist. */
export async function importsOf(snapshot: Snapshot, path: string): Promise<string[]> {
  const text = decodeText((await snapshot.read(path)) ?? Buffer.alloc(0)).replace(CODE, " ");
  return [...text.matchAll(IMPORT)]
    .map(([, name = ""]) => name.replace(/#.*/, "").replaceAll("\\ ", " "))
    .flatMap((name) => [name, name.replace(/[.,;:!?)*_]{1,9}$/, "")])
    .filter((name) => /^[^/~]/.test(name))
    .map((name) => posix.join(path, "..", name, "."));
}
