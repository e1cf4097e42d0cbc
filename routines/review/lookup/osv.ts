import validRange from "semver/ranges/valid.js";
import * as z from "zod";
import { clip, Outage, type Registry } from "../../../src/index.ts";
import { type Advisory, SEVERITIES } from "../data.ts";
import { groupBy } from "../names.ts";
import { Client } from "./http.ts";

const BATCH = 1000;
const MOST_PAGES = 20;

const batchReply = z.object({
  results: z.array(
    z.object({ vulns: z.array(z.object({ id: z.string() })).default([]), next_page_token: z.string().optional() }),
  ),
});

const event = z.object({ introduced: z.string(), fixed: z.string(), last_affected: z.string() }).partial();
const affected = z.object({
  package: z.object({ name: z.string(), ecosystem: z.string() }).optional(),
  ranges: z.array(z.object({ type: z.string(), events: z.array(event) })).default([]),
  versions: z.array(z.string()).default([]),
});
const record = z.object({
  aliases: z.array(z.string()).catch([]),
  summary: z.string().catch(""),
  withdrawn: z.string().optional(),
  affected: z.array(affected).default([]),
  database_specific: z.object({ severity: z.string().toLowerCase() }).optional().catch(undefined),
});

interface Query {
  package: { name: string; ecosystem: "npm" };
  version: string;
  page_token?: string;
}

/** OSV's advisories for these versions, without those in `known`. It is reached as the registry is, but with no token. */
export async function askOsv(
  url: string,
  { proxy, ca }: Registry,
  used: { name: string; version: string }[],
  known: Promise<Set<string>>,
): Promise<Advisory[]> {
  // The registry's own authority may sign for a proxy, but OSV's certificate is a public one.
  const trusted = ca && [...ca, ...(await import("node:tls")).rootCertificates];
  const client = new Client({ url: url.replace(/\/?$/, "/"), authorization: undefined, proxy, ca: trusted });
  try {
    const queries = used.map(({ name, version }): Query => ({ package: { name, ecosystem: "npm" }, version }));
    const batches = Array.from({ length: Math.ceil(queries.length / BATCH) }, (_, i) =>
      search(client, queries.slice(i * BATCH, (i + 1) * BATCH), MOST_PAGES),
    );
    const hits = groupBy((await Promise.all(batches)).flat(), ({ id, name }) => `${id} ${name}`);
    const seen = await known;
    const fresh = [...hits].filter(([key]) => !seen.has(key));
    return (await Promise.all(fresh.map(([, own]) => describe(client, own, seen)))).flat();
  } finally {
    await client.close();
  }
}

interface Hit {
  id: string;
  name: string;
  version: string;
}

async function search(client: Client, queries: Query[], pages: number): Promise<Hit[]> {
  const { results } = await client.read("v1/querybatch", batchReply, { queries });
  if (results.length !== queries.length || pages === 0) throw new Outage(`${client.host} gave an incomplete answer.`);
  const hits = queries.flatMap(({ package: { name }, version }, i) =>
    (results[i]?.vulns ?? []).map(({ id }) => ({ id, name, version })),
  );
  const more = queries.flatMap((query, i) => {
    const token = results[i]?.next_page_token;
    return token ? [{ ...query, page_token: token }] : [];
  });
  return more.length > 0 ? [...hits, ...(await search(client, more, pages - 1))] : hits;
}

async function describe(client: Client, hits: Hit[], seen: Set<string>): Promise<Advisory[]> {
  const [first] = hits;
  if (!first) return [];
  const { id, name } = first;
  const found = await client.read(`v1/vulns/${encodeURIComponent(id)}`, record);
  if (found.withdrawn || found.aliases.some((alias) => seen.has(`${alias} ${name}`))) return [];
  const own = found.affected.filter((entry) => entry.package?.ecosystem === "npm" && entry.package.name === name);
  const ranges = own.flatMap(rangesOf).filter((range) => validRange(range) !== null);
  const rated = SEVERITIES.find((severity) => severity === found.database_specific?.severity);
  return [
    {
      id,
      name,
      // With no usable range, no version is known to be safe.
      range: ranges.join(" || ") || "*",
      // Reports of malware carry no rating.
      severity: rated ?? (id.startsWith("MAL-") ? "critical" : "unrated"),
      title: clip(found.summary, 120),
      url: `https://osv.dev/vulnerability/${encodeURIComponent(id)}`,
    },
  ];
}

function rangesOf({ ranges, versions }: z.infer<typeof affected>): string[] {
  const spans: string[] = [];
  for (const { events } of ranges.filter(({ type }) => type !== "GIT")) {
    for (const { introduced, fixed, last_affected } of events) {
      if (introduced) spans.push(`>=${introduced === "0" ? "0.0.0-0" : introduced}`);
      else if (fixed) spans.push(`${spans.pop() ?? ""} <${fixed}`);
      else if (last_affected) spans.push(`${spans.pop() ?? ""} <=${last_affected}`);
    }
  }
  return [...spans, ...versions];
}
