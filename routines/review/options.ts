import validRange from "semver/ranges/valid.js";
import * as z from "zod";
import { duration, httpUrl, oneOrMany, splitName } from "../../src/index.ts";

const pattern = z.string().trim().min(1);
const patterns = oneOrMany(pattern);
const range = z.coerce.string().refine((text) => validRange(text) !== null, "must be a version range such as >=5");

/** `lodash`, `@types/*` or `react@>=19`. */
function splitRule(rule: unknown): unknown {
  if (typeof rule !== "string") return rule;
  const [name, versions] = splitName(rule);
  return versions ? { name, versions } : { name };
}

const ignoreRule = z.preprocess(splitRule, z.strictObject({ name: pattern, versions: range.optional() }));

const group = z.preprocess(
  (value) => (typeof value === "string" || Array.isArray(value) ? { match: value } : value),
  z.strictObject({ match: patterns.optional(), bump: oneOrMany(z.enum(["patch", "minor", "major"])).optional() }),
);

const osv = z.preprocess(
  (value) => {
    if (value === "off" || value === false) return "off";
    if (value === "on" || value === true) return {};
    return typeof value === "string" ? { url: value } : value;
  },
  z.union(
    [
      z.literal("off"),
      z.strictObject({ url: httpUrl.default("https://api.osv.dev"), mirrors: oneOrMany(httpUrl).default([]) }),
    ],
    { error: "must be on, off, a URL, or a map of url and mirrors" },
  ),
);

export const options = z.strictObject({
  maxUpdates: z.int().min(1).default(5),
  minimumAge: z.preprocess((value) => (value === 0 ? "0d" : value), duration).default("3d"),
  /** Opts in to breaking-range updates, for all packages or for some. */
  majors: z.preprocess((value) => (value === true ? "*" : value === false ? [] : value), patterns).default([]),
  only: z.enum(["all", "security"]).default("all"),
  ignore: oneOrMany(ignoreRule).default([]),
  groups: z.record(pattern, group).default({}),
  afterUpdate: oneOrMany(pattern).default([]),
  retry: z.preprocess((value) => (typeof value === "string" ? value.split(",") : value), patterns).default([]),
  repair: z.boolean().default(false),
  merge: z.enum(["never", "ask"]).default("never"),
  osv: osv.prefault({}),
});

export type Options = z.infer<typeof options>;
