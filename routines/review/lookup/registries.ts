import { setImmediate as nextTurn } from "node:timers/promises";
import pLimit from "p-limit";
import { type Look, Outage, Problem, type Project, type Registry } from "../../../src/index.ts";
import { compare } from "../versions.ts";
import { unpack } from "./body.ts";
import { Cache } from "./cache.ts";
import { AT_ONCE, Client, type Reply } from "./http.ts";
import { type Package, readPackument } from "./packument.ts";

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
  /** Reading the cache for later packages then overlaps the wait for earlier ones. */
  readonly #limit = pLimit(2 * AT_ONCE);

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
    const key = `${registry.url} ${registry.authorization} ${registry.lockedFrom}`;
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
        const asked = this.#asked.get(name) ?? this.#limit(() => this.#load(name));
        this.#asked.set(name, asked);
        return asked;
      }),
    );
  }

  /** Throws if a registry was asked and gave no answer at all. */
  requireAnswers(): void {
    for (const { answered, outage } of this.#sources.values()) if (outage && !answered) throw outage;
  }

  /** As `load`, for when a guess will not do: an outage is thrown. */
  async require(names: string[]): Promise<void> {
    await this.load(names);
    for (const { outage } of this.#sources.values()) if (outage) throw outage;
  }

  async close(): Promise<void> {
    this.#limit.clearQueue();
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
    if (registry.lockedFrom) return unnamed(registry.lockedFrom);
    const floor = this.#floors.get(name) ?? "0.0.0";
    const kept = cache.read(name, floor);
    // Confirmed since this run began, as by another repository's run: as good as asking now.
    if (kept && kept.confirmedAt > this.#look.now.getTime() && kept.confirmedAt <= Date.now() + 1) return kept.found;
    const { status, headers, raw } = await client.ask(pathOf(name), { headers: kept?.conditions ?? {} });
    if (kept && status === 304) {
      kept.confirm();
      return kept.found;
    }
    if (status === 401) {
      throw new Problem(
        `${client.host} ${registry.authorization ? "refused the token" : "wants a token"} for ${name} (HTTP 401).`,
        `Put a valid token for ${client.host} in your .npmrc, and set any variable it names in secrets.env.`,
        { code: `registry-token:${client.host}` },
      );
    }
    if (status !== 200) return `${client.host} answered HTTP ${status}`;
    // The next requests go out first, so that they travel while this is parsed.
    await nextTurn();
    const found = readPackument(unpack(raw), floor);
    if (!found) return `${client.host} answered with something other than a package`;
    cache.write({ name, floor, conditions: conditionsOf(headers), found }, raw);
    return found;
  }
}

/** Why a package that may be private is not asked of the public registry. */
export function unnamed(host: string): string {
  return `the lockfile names ${host}, which is not set as a registry in .npmrc`;
}

function conditionsOf({ etag, "last-modified": modified }: Reply["headers"]): Record<string, string> {
  if (etag) return { "if-none-match": etag };
  return modified ? { "if-modified-since": modified } : {};
}

/** A name stays one segment under the registry's URL, whatever a lockfile holds. */
function pathOf(name: string): string {
  return `./${encodeURIComponent(name).replace(/^%40/, "@").replace("%2F", "%2f")}`;
}
