import validRange from "semver/ranges/valid.js";
import * as z from "zod";
import { clip, Outage, plural, type Registry } from "../../../src/index.ts";
import type { Used } from "../choose/facts.ts";
import { type Advisory, findingKey, SEVERITIES } from "../data.ts";
import { groupBy } from "../names.ts";
import type { Options } from "../options.ts";
import type { Client } from "./http.ts";
import { type Registries, type Source, unnamed } from "./registries.ts";

export interface Advisories {
  /** By package name. They may concern versions other than those in use. */
  found: Map<string, Advisory[]>;
  unknown: string[];
  /** At least one source answered for every package. */
  covered: boolean;
}

const bulkReply = z.record(
  z.string(),
  z.array(
    z.object({
      id: z.union([z.string(), z.number()]),
      vulnerable_versions: z.string().refine((range) => validRange(range) !== null),
      severity: z.enum([...SEVERITIES, "info"]).catch("unrated"),
      title: z.string().catch(""),
      url: z
        .url({ protocol: /^https?$/ })
        .optional()
        .catch(undefined),
    }),
  ),
);

/** Asks each registry about its own packages, and OSV about the public ones. */
export async function lookUpAdvisories(registries: Registries, used: Used[], osv: Options["osv"]): Promise<Advisories> {
  const bySource = new Map<Source, Used[]>();
  for (const [name, versions] of groupBy(used, (entry) => entry.name)) {
    const source = registries.sourceOf(name);
    if (!bySource.has(source)) bySource.set(source, []);
    bySource.get(source)?.push(...versions);
  }
  const answers = await Promise.all([...bySource].map(([source, own]) => askBoth(source, own, osv)));
  const all = answers.flatMap((answer) => answer.advisories);
  return {
    found: groupBy(all, (advisory) => advisory.name),
    unknown: answers.flatMap((answer) => answer.unknown),
    covered: answers.every(({ covered }) => covered),
  };
}

async function askBoth(
  { client, registry }: Source,
  used: Used[],
  osv: Options["osv"],
): Promise<{ advisories: Advisory[]; unknown: string[]; covered: boolean }> {
  if (registry.lockedFrom) {
    const unknown = [`Advisories for ${plural(used.length, "package")}: ${unnamed(registry.lockedFrom)}.`];
    return { advisories: [], unknown, covered: false };
  }
  const open = osv === "off" ? [] : used.filter(({ name }) => isPublic(name, registry, osv.mirrors));
  const asked = orWhyNot(askRegistry(client, used));
  const known = asked.then((answer) => new Set(typeof answer === "string" ? [] : answer.map(findingKey)));
  const [first, second] = await Promise.all([
    asked,
    osv === "off" || open.length === 0
      ? []
      : orWhyNot(import("./osv.ts").then(({ askOsv }) => askOsv(osv.url, registry, open, known))),
  ]);
  const unknown: string[] = [];
  if (typeof second === "string") unknown.push(`OSV's advisories: ${second}`);
  const uncovered = used.length - (typeof second === "string" ? 0 : open.length);
  const covered = typeof first !== "string" || uncovered === 0;
  if (!covered) unknown.push(`Advisories for ${plural(uncovered, "package")}: ${first}`);
  return {
    advisories: [first, second].flatMap((answer) => (typeof answer === "string" ? [] : answer)),
    unknown,
    covered,
  };
}

/** With a token, a scoped package on a public registry may still be a private one. */
function isPublic(name: string, registry: Registry, mirrors: string[]): boolean {
  const declared = mirrors.some((url) => url.replace(/\/?$/, "/") === registry.url);
  return (registry.isPublic || declared) && !(registry.authorization && name.startsWith("@"));
}

async function askRegistry(client: Client, used: Used[]): Promise<Advisory[]> {
  const versions = [...groupBy(used, ({ name }) => name)].map(([name, own]) => [name, own.map((o) => o.version)]);
  const answer = await client.read("-/npm/v1/security/advisories/bulk", bulkReply, Object.fromEntries(versions));
  const all = Object.entries(answer).flatMap(([name, advisories]) =>
    advisories.map(({ id, vulnerable_versions, severity, title, url }) => ({
      id: url?.match(/GHSA(-\w{4}){3}/)?.[0] ?? String(id),
      name,
      range: vulnerable_versions,
      severity: severity === "info" ? ("low" as const) : severity,
      title: clip(title, 120),
      url,
    })),
  );
  // The registry lists one flaw once for each line of releases that has it.
  return [...groupBy(all, findingKey).values()].flatMap((parts) =>
    parts.slice(0, 1).map((first) => ({ ...first, range: parts.map(({ range }) => range).join(" || ") })),
  );
}

function orWhyNot(asking: Promise<Advisory[]>): Promise<Advisory[] | string> {
  return asking.catch((error: unknown) => {
    if (error instanceof Outage) return error.message;
    throw error;
  });
}
