import validRange from "semver/ranges/valid.js";
import { type Release, releaseOf } from "../lookup/packument.ts";
import { groupBy, idOf } from "../names.ts";
import { within } from "../versions.ts";
import type { Facts, Subject } from "./facts.ts";
import { waysOut } from "./fixes.ts";
import { isOffered, newerThan, objection } from "./rules.ts";

/** A release for each package that moves, by the id of the version it leaves. */
export type Targets = ReadonlyMap<string, Release>;

/** `moves` keep every peer range satisfied. `ties` are the ids of planned moves that they cannot do without. */
export type Fit = { moves: Map<Subject, Release>; ties: Set<string> } | { reason: string };

/** Bounds the search among partners' releases, which could otherwise grow exponentially. */
const MOST_TRIES = 200;

/** The peer ranges between direct dependencies. */
export class Peers {
  readonly #facts: Facts;
  readonly #neighbours = new Map<Subject, Set<Subject>>();
  #tries = 0;

  constructor(subjects: Subject[], facts: Facts) {
    this.#facts = facts;
    const byName = groupBy(subjects, ({ name }) => name);
    for (const subject of subjects) {
      const releases = facts.packages.get(subject.name)?.releases ?? [];
      const names = new Set(releases.flatMap(({ peers }) => Object.keys(peers)));
      for (const host of [...names].flatMap((name) => byName.get(name) ?? [])) {
        if (host === subject || !host.manifests.some((manifest) => subject.manifests.includes(manifest))) continue;
        this.#neighbours.set(subject, (this.#neighbours.get(subject) ?? new Set<Subject>()).add(host));
        this.#neighbours.set(host, (this.#neighbours.get(host) ?? new Set<Subject>()).add(subject));
      }
    }
  }

  /** What else has to move with this release. For a fix, partners may be young or breaking too. */
  fit(subject: Subject, release: Release, planned: Targets, urgent: boolean): Fit {
    this.#tries = 0;
    return this.#extend(subject, release, { moves: new Map(), ties: new Set() }, planned, urgent);
  }

  #extend(subject: Subject, release: Release, soFar: Fit, planned: Targets, urgent: boolean): Fit {
    if ("reason" in soFar) return soFar;
    let fit = { moves: new Map(soFar.moves).set(subject, release), ties: new Set(soFar.ties) };
    for (const other of this.#neighbours.get(subject) ?? []) {
      const stays = this.#current(other);
      const goes = fit.moves.get(other) ?? planned.get(idOf(other));
      const clash = this.#clash(subject, release, other, goes ?? stays);
      if (goes) {
        if (clash) return { reason: clash };
        const needed =
          this.#clash(subject, release, other, stays) ?? this.#clash(subject, this.#current(subject), other, goes);
        if (needed) fit.ties.add(idOf(other));
      } else if (clash) {
        const moved = this.#moveAlong(other, (to) => !this.#clash(subject, release, other, to), fit, planned, urgent);
        if (!moved || "reason" in moved) return moved ?? { reason: clash };
        fit = moved;
      }
    }
    return fit;
  }

  #moveAlong(
    other: Subject,
    suits: (to: Release) => boolean,
    soFar: Fit,
    planned: Targets,
    urgent: boolean,
  ): Fit | undefined {
    const facts = this.#facts;
    const releases = urgent
      ? waysOut(other, suits, facts)
      : newerThan(other, facts).filter(
          (to) => isOffered(other, to, facts) && suits(to) && !objection(other, to, facts),
        );
    let first: Fit | undefined;
    for (const to of releases) {
      if (++this.#tries > MOST_TRIES) break;
      const fit = this.#extend(other, to, soFar, planned, urgent);
      if ("moves" in fit) return fit;
      first ??= fit;
    }
    return first;
  }

  #current(subject: Subject): Pick<Release, "version" | "peers"> {
    return (
      releaseOf(this.#facts.packages.get(subject.name), subject.version) ?? { version: subject.version, peers: {} }
    );
  }

  #clash(a: Subject, atA: At, b: Subject, atB: At): string | undefined {
    return this.#unmet(a, atA, b, atB) ?? this.#unmet(b, atB, a, atA);
  }

  /** A range that the project already breaks is not held against an update. */
  #unmet(plugin: Subject, atPlugin: At, host: Subject, atHost: At): string | undefined {
    if (accepts(atPlugin, host.name, atHost.version) || !accepts(this.#current(plugin), host.name, host.version)) {
      return undefined;
    }
    return `${plugin.name} ${atPlugin.version} needs ${host.name} ${atPlugin.peers[host.name]}`;
  }
}

type At = Pick<Release, "version" | "peers">;

function accepts({ peers }: At, name: string, version: string): boolean {
  const range = Object.hasOwn(peers, name) ? peers[name] : undefined;
  return !range || within(version, range) || validRange(range) === null;
}
