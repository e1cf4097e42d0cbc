import type { LockedPackage, Project } from "../../../src/index.ts";
import { groupBy, idOf } from "../names.ts";
import type { Used } from "./facts.ts";

export interface Edge {
  parent: Used;
  child: string;
  range: string | undefined;
}

/** Who needs whom in a lockfile. */
export class Graph {
  readonly #direct: Set<string>;
  readonly #parents: Map<string, Edge[]>;
  readonly #entries: Map<string, LockedPackage[]>;

  constructor({ locked }: Pick<Project, "locked">, direct: Used[]) {
    this.#direct = new Set(direct.map(idOf));
    this.#entries = groupBy(locked, idOf);
    const edges = locked.flatMap((parent) =>
      parent.needs.map((need) => ({ parent, child: idOf(need), range: need.range })),
    );
    this.#parents = groupBy(edges, (edge) => edge.child);
  }

  isDirect(used: Used): boolean {
    return this.#direct.has(idOf(used));
  }

  parentsOf(used: Used): Edge[] {
    return this.#parents.get(idOf(used)) ?? [];
  }

  /** The names on a shortest way from a direct dependency down to it. */
  pathTo(target: Used): string[] {
    const paths = new Map([[idOf(target), { used: target, path: [target.name] }]]);
    for (const { used, path } of paths.values()) {
      if (this.isDirect(used)) return path;
      for (const { parent } of this.parentsOf(used)) {
        if (!paths.has(idOf(parent))) paths.set(idOf(parent), { used: parent, path: [parent.name, ...path] });
      }
    }
    return [target.name];
  }

  /** The ids of these packages and of all that they need. */
  subtreeOf(roots: Used[]): Set<string> {
    const ids = new Set(roots.map(idOf));
    for (const id of ids) {
      for (const need of this.#entries.get(id)?.flatMap((entry) => entry.needs) ?? []) ids.add(idOf(need));
    }
    return ids;
  }
}
