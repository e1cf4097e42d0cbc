import { type Look, Outage, Problem, type Project, type Registry } from "../../../src/index.ts";
import { compare } from "../versions.ts";
import { Cache } from "./cache.ts";
import { Client, jsonOf } from "./http.ts";
import { expand, type Package, summarise } from "./packument.ts";

export interface Source {
  registry: Registry;
  client: Client;
  cache: Cache;
  answered: boolean;
  outage?: Outage;
}

/** What the project's registries say about its packages. Close it when done. */
export class Registries {
  readonly packages = new Map<string, Package>();
  /** Why a package could not be looked up. */
  readonly failures = new Map<string, string>();
  readonly #look: Pick<Look, "cacheDir" | "now">;
  readonly #project: Pick<Project, "registryFor">;
  readonly #sources = new Map<string, Source>();
  readonly #asked = new Map<string, Promise<void>>();
  readonly #floors = new Map<string, string>();

  /** Releases below the lowest of a package's `versions` are left out. */
  constructor(
    look: Pick<Look, "cacheDir" | "now">,
    project: Pick<Project, "registryFor">,
    versions: { name: string; version: string }[],
  ) {
    this.#look = look;
    this.#project = project;
    for (const { name, version } of versions) {
      const floor = this.#floors.get(name);
      if (!floor || compare(version, floor) < 0) this.#floors.set(name, version);
    }
  }

  sourceOf(name: string): Source {
    const registry = this.#project.registryFor(name);
    const key = `${registry.url} ${registry.authorization}`;
    const source = this.#sources.get(key) ?? {
      registry,
      client: new Client(registry),
      cache: new Cache(this.#look.cacheDir, registry),
      answered: false,
    };
    this.#sources.set(key, source);
    return source;
  }

  /** Puts each name in `packages` or `failures`. A refused token or a long pause is thrown. */
  async load(names: Iterable<string>): Promise<void> {
    await Promise.all(
      [...names].map((name) => {
        const asked = this.#asked.get(name) ?? this.#load(name);
        this.#asked.set(name, asked);
        return asked;
      }),
    );
  }

  /** Throws if a registry was asked and gave no answer at all. */
  requireAnswers(): void {
    for (const { answered, outage } of this.#sources.values()) if (outage && !answered) throw outage;
  }

  async close(): Promise<void> {
    for (const { client } of this.#sources.values()) await client.close();
  }

  async #load(name: string): Promise<void> {
    const source = this.sourceOf(name);
    try {
      const found = await this.#fetch(name, source);
      source.answered = true;
      if (typeof found === "string") this.failures.set(name, found);
      else this.packages.set(name, found);
    } catch (error) {
      if (!(error instanceof Outage) || error.retryAfterMs !== undefined) throw error;
      source.outage = error;
      this.failures.set(name, error.message.replace(/\.$/, ""));
    }
  }

  async #fetch(name: string, { client, cache, registry }: Source): Promise<Package | string> {
    const floor = this.#floors.get(name) ?? "0.0.0";
    const { kept, fresh, headers } = this.#recall(name, cache, floor);
    if (kept && fresh) return kept;
    const reply = await client.ask(pathOf(name), { headers });
    if (kept && reply.status === 304) {
      cache.confirm(name);
      return kept;
    }
    if (reply.status === 401) {
      throw new Problem(
        `${client.host} ${registry.authorization ? "refused the token" : "wants a token"} for ${name} (HTTP 401).`,
        `Put a valid token for ${client.host} in your .npmrc, and set any variable it names in secrets.env.`,
        { code: `registry-token:${client.host}` },
      );
    }
    if (reply.status !== 200) return `${client.host} answered HTTP ${reply.status}`;
    const summary = summarise(jsonOf(reply));
    const found = summary && expand(summary, floor);
    if (!summary || !found) return `${client.host} answered with something other than a package`;
    cache.write({ name, etag: reply.headers.etag, modified: reply.headers["last-modified"], summary });
    return found;
  }

  #recall(name: string, cache: Cache, floor: string): Recalled {
    const entry = cache.read(name);
    const kept = entry && expand(entry.summary, floor);
    if (!entry || !kept) return { kept: undefined, fresh: false, headers: {} };
    // Confirmed since this run began, by another repository's run: as good as asking now.
    const fresh = entry.confirmedAt > this.#look.now.getTime() && entry.confirmedAt <= Date.now() + 1;
    if (entry.etag) return { kept, fresh, headers: { "if-none-match": entry.etag } };
    return { kept, fresh, headers: entry.modified ? { "if-modified-since": entry.modified } : {} };
  }
}

interface Recalled {
  kept: Package | undefined;
  fresh: boolean;
  headers: Record<string, string>;
}

/** A name stays one segment under the registry's URL, whatever a lockfile holds. */
function pathOf(name: string): string {
  return `./${encodeURIComponent(name).replace(/^%40/, "@").replace("%2F", "%2f")}`;
}
