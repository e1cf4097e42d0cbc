import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { splitName } from "./name.ts";

/** A request for a registry package. `prefix + range` is the spec as written. */
export interface Spec {
  name: string;
  prefix: string;
  /** It may be a tag. */
  range: string;
}

/** Undefined for a package that comes from git, a path or a URL. */
export function parseSpec(key: string, spec: string): Spec | undefined {
  const rest = spec.replace(/^npm:/, "");
  const isAlias = rest !== spec && (/.@/.test(rest) || !validRange(rest));
  const [name, range] = isAlias ? splitName(rest) : [key, rest];
  if (/[:/\\]|^\.|\.(tgz|tar|tar\.gz)$/.test(range)) return undefined;
  return { name, prefix: spec.slice(0, spec.length - range.length), range };
}

export function writeSpec({ prefix, name }: Spec, range: string): string {
  return prefix === `npm:${name}` && range ? `${prefix}@${range}` : prefix + range;
}

/** A tag can point at any version. */
export function allows(range: string, version: string): boolean {
  return satisfies(version, range) || validRange(range) === null;
}

const SIMPLE_RANGE = /^(\s*(?:\^|~>?|>=|=)?\s*v?)(\d+(?:\.\d+){0,2})((?:\.[xX*])*)(?:[-+][\w.+-]+)?(\s*)$/;

/** `range` in its own style, starting at `to`; as it is if it has no such style but allows `to`; else undefined. */
export function restyle(range: string, to: string): string | undefined {
  const [, operator, numbers, wildcards, space] = SIMPLE_RANGE.exec(range) ?? [];
  if (numbers !== undefined) {
    const length = numbers.split(".").length;
    const version = length === 3 ? to : to.split(".").slice(0, length).join(".");
    const restyled = `${operator}${version}${wildcards}${space}`;
    if (satisfies(to, restyled)) return restyled;
  }
  return allows(range, to) ? range : undefined;
}
