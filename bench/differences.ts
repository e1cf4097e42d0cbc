// The rules of docs/review.md that can part sereno from npm-check-updates. sereno's word alone explains nothing:
// each rule is checked against what npm says of the version that ncu chose.
import { execa } from "execa";
import semver from "semver";

export interface Difference {
  name: string;
  range: string;
  /** The version in use, if the range names one. */
  from: string | undefined;
  ours: string | undefined;
  theirs: string | undefined;
  /** Why sereno says that it passed releases over. */
  reasons: string[];
  /** The project's `engines.node`. */
  node: string | undefined;
}

interface Release {
  version: string;
  deprecated?: string;
  engines?: { node?: string };
  peerDependencies?: Record<string, string>;
  time?: Record<string, string>;
}

type Rule = (difference: Difference, reason: string, release: Release) => boolean;

const MINIMUM_AGE_MS = 3 * 86_400_000;

export const RULES: Record<string, Rule> = {
  "gives up a Node that the project uses": (_, reason, { engines }) => {
    const [, node] = /^needs Node .*, and the project uses (\S+)$/.exec(reason) ?? [];
    return node !== undefined && !semver.intersects(engines?.node ?? "*", node);
  },
  "is deprecated": (_, reason, { deprecated }) => reason.startsWith("is deprecated") && Boolean(deprecated),
  "is younger than the minimum age": (_, reason, { version, time }) =>
    reason.startsWith("is too young") && Date.now() - Date.parse(time?.[version] ?? "") < MINIMUM_AGE_MS,
  "has no publish time": (_, reason, { version, time }) => reason.startsWith("has no publish time") && !time?.[version],
  "breaks a peer range": (_, reason) => reason.startsWith("conflicts with a peer"),
  "is a prerelease": (_, __, { version }) => semver.prerelease(version) !== null,
};

export async function ruleFor(difference: Difference): Promise<string | undefined> {
  const { name, theirs, reasons } = difference;
  if (!semver.valid(theirs)) return undefined;
  const release = await view(`${name}@${theirs}`);
  const reason = reasons.find((one) => one.startsWith(`${theirs} `))?.slice(`${theirs} `.length) ?? "";
  return Object.entries(RULES).find(([, explains]) => explains(difference, reason, release))?.[0];
}

const viewed = new Map<string, Promise<Release>>();

function view(spec: string): Promise<Release> {
  const asked = viewed.get(spec) ?? execa("npm", ["view", spec, "--json"]).then(({ stdout }) => JSON.parse(stdout));
  viewed.set(spec, asked);
  return asked;
}
