import { posix } from "node:path";
import picomatch from "picomatch";

function tidy(pattern: string): string {
  const path = posix.normalize(pattern).replace(/^\/|\/$/g, "");
  return path === "." || path === "" ? "**" : path;
}

function isUnder(folder: string, path: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** Tells whether a file is one of these files, is in one of these folders, or matches one of these globs. */
export function ownedBy(owns: string[]): (file: string) => boolean {
  const patterns = owns.map(tidy);
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  return (file) => matches(file) || patterns.some((pattern) => isUnder(pattern, file));
}

/** A pair of patterns that could both hold one file. When in doubt, they could. */
export function sharedPaths(ours: string[], theirs: string[]): [string, string] | undefined {
  const pairs = ours.flatMap((a) => theirs.map((b): [string, string] => [a, b]));
  return pairs.find(([a, b]) => reaches(tidy(a), tidy(b)) || reaches(tidy(b), tidy(a)));
}

/** `b` begins at or below the fixed part of `a`, and may hold one of its files. */
function reaches(a: string, b: string): boolean {
  const [first, second] = [picomatch.scan(a), picomatch.scan(b)];
  if (isUnder(a, b)) return true;
  if (!first.isGlob || !isUnder(first.base, second.base)) return false;
  if (!second.isGlob) return ownedBy([a])(b) || !posix.extname(b);
  const [ours = "", theirs = ""] = [a, b].map((glob) => /[\w.-]*$/.exec(glob)?.[0]);
  return ours.endsWith(theirs) || theirs.endsWith(ours);
}
