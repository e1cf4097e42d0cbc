import semver from "semver";
import { type Call, json, type Reply } from "./faults.ts";
import { startServer } from "./server.ts";

export interface Vuln {
  id: string;
  /** The npm package. */
  name: string;
  introduced?: string;
  /** Left out: there is no fix. */
  fixed?: string;
  severity?: "LOW" | "MODERATE" | "HIGH" | "CRITICAL";
  summary?: string;
  aliases?: string[];
  withdrawn?: string;
}
interface Query {
  package?: { name?: string; ecosystem?: string };
  version?: string;
  page_token?: string;
}
const MODIFIED = "2024-01-01T00:00:00Z";

/** The two calls of the OSV API that a client needs. `pageSize` is the ids given per query and page. */
export async function startOsv({ vulns = [] as Vuln[], pageSize = 1000 } = {}) {
  const asked: string[] = [];

  function search({ package: pkg, version, page_token }: Query): object {
    const found = vulns.filter((vuln) => pkg?.ecosystem === "npm" && vuln.name === pkg.name && affects(vuln, version));
    const start = Number(page_token ?? 0);
    const page = found.slice(start, start + pageSize).map(({ id }) => ({ id, modified: MODIFIED }));
    // OSV leaves an empty list out.
    return {
      ...(page.length > 0 && { vulns: page }),
      ...(start + pageSize < found.length && { next_page_token: String(start + pageSize) }),
    };
  }

  function answer({ route, args }: Call): Reply {
    if (route === "POST /v1/querybatch") {
      const queries = args.queries as Query[];
      if (!Array.isArray(queries) || queries.length > 1000) return json({ code: 3, message: "Invalid query." }, 400);
      return json({ results: queries.map(search) });
    }
    const vuln = vulns.find(({ id }) => route === `GET /v1/vulns/${id}`);
    return vuln ? json(record(vuln)) : json({ code: 5, message: "Bug not found." }, 404);
  }

  const { origin, controls, close } = await startServer(answer);
  // In a hook, so that a name counts as disclosed even when the request then fails.
  controls.before(({ args: { queries } }) => {
    if (Array.isArray(queries)) asked.push(...queries.map((query: Query) => query.package?.name ?? ""));
  });
  return { url: origin, vulns, asked, ...controls, close };
}

function affects({ introduced = "0", fixed }: Vuln, version?: string): boolean {
  const range = `>=${introduced}${fixed ? ` <${fixed}` : ""}`;
  return !version || semver.satisfies(version, range, { includePrerelease: true });
}

function record({ name, introduced = "0", fixed, severity = "HIGH", ...fields }: Vuln): object {
  const events = [{ introduced }, ...(fixed ? [{ fixed }] : [])];
  return {
    summary: `Made-up flaw in ${name}`,
    ...fields,
    modified: MODIFIED,
    affected: [{ package: { name, ecosystem: "npm" }, ranges: [{ type: "SEMVER", events }] }],
    references: [{ type: "ADVISORY", url: `https://advisories.example.invalid/${fields.id}` }],
    database_specific: { severity },
  };
}
