import type { Finding, Update } from "../data.ts";
import { type Release, releaseOf } from "../lookup/packument.ts";
import { byText, groupBy, idOf, matches } from "../names.ts";
import { bumpOf, compare } from "../versions.ts";
import type { Facts, Step, Subject } from "./facts.ts";
import { linkFor } from "./links.ts";
import { Peers } from "./peers.ts";

/** React refuses to run when these differ, whatever their peer ranges allow. */
const REACT = ["react", "react-dom", "react-test-renderer"];

/** Every update that could be made, and which of them belong together. */
export class Plan {
  readonly #facts: Facts;
  readonly #peers: Peers;
  readonly #subjects: Map<string, Subject>;
  readonly #steps = new Map<string, Step>();
  readonly #targets = new Map<string, Release>();
  readonly #ties: string[][] = [];

  constructor(subjects: Subject[], facts: Facts) {
    this.#facts = facts;
    this.#peers = new Peers(subjects, facts);
    this.#subjects = new Map(subjects.map((subject) => [idOf(subject), subject]));
  }

  targetOf(used: Step["used"]): Release | undefined {
    return this.#targets.get(idOf(used));
  }

  conflictOf(subject: Subject, to: Release): string | undefined {
    const fit = this.#peers.fit(subject, to, this.#targets, false);
    return "reason" in fit ? fit.reason : undefined;
  }

  /** Adds the steps as one unit with the partners they need, or says what stands in the way. */
  add(steps: Step[]): string | undefined {
    const all = [...steps];
    const ties: string[] = [];
    const urgent = steps.some(({ fixes }) => fixes.length > 0);
    for (const { used, to } of steps) {
      const subject = this.#subjects.get(idOf(used));
      if (!subject) continue;
      const fit = this.#peers.fit(subject, to, this.#targets, urgent);
      if ("reason" in fit) return fit.reason;
      for (const [partner, release] of fit.moves)
        all.push({ used: partner, to: release, transitive: false, fixes: [] });
      ties.push(...fit.ties);
    }
    for (const step of all) this.#put(step);
    this.#ties.push([...all.map(({ used }) => idOf(used)), ...ties]);
    return undefined;
  }

  /** A package that two fixes need goes to the higher of their versions. */
  #put(step: Step): void {
    const id = idOf(step.used);
    const earlier = this.#steps.get(id) ?? step;
    const to = compare(earlier.to.version, step.to.version) > 0 ? earlier.to : step.to;
    this.#steps.set(id, { ...earlier, to, fixes: [...new Set<Finding>([...earlier.fixes, ...step.fixes])] });
    this.#targets.set(id, to);
  }

  updates(): Update[] {
    const updates = [...this.#steps.values()].map((step) => this.#describe(step));
    const direct = updates.filter(({ transitive }) => !transitive);
    const together = (keyOf: (update: Update) => string | undefined): string[][] =>
      [...groupBy(direct, (update) => keyOf(update) ?? "")].flatMap(([key, own]) =>
        key ? [own.map((u) => u.unit)] : [],
      );
    const units = unite([
      ...this.#ties,
      ...together(({ name }) => (REACT.includes(name) ? "react" : name)),
      ...together((update) => this.#lockstep(update)),
      ...together(({ group }) => (group && this.#facts.options.groups[group]?.match ? group : undefined)),
    ]);
    return updates.map((update) => ({ ...update, unit: units.get(update.unit) ?? update.unit }));
  }

  /** Packages from one repository that are released under one version number. */
  #lockstep({ name, from, to }: Update): string | undefined {
    const repository = this.#facts.packages.get(name)?.repository;
    return repository && !name.startsWith("@types/") ? `${repository} ${from} ${to}` : undefined;
  }

  #describe({ used, to, transitive, fixes }: Step): Update {
    const found = this.#facts.packages.get(used.name);
    const current = releaseOf(found, used.version);
    const bump = bumpOf(used.version, to.version);
    const group = Object.entries(this.#facts.options.groups).find(
      ([, rule]) => matches(rule.match ?? ["*"], used.name) && (rule.bump?.includes(bump) ?? true),
    )?.[0];
    return {
      name: used.name,
      from: used.version,
      to: to.version,
      bump,
      transitive,
      deprecated: Boolean(current?.deprecated),
      fixes,
      unit: idOf(used),
      group,
      link: linkFor(found, current, to),
    };
  }
}

/** Names each id after the first, in text order, of all that it is tied to through any chain. */
function unite(ties: string[][]): Map<string, string> {
  const sets = new Map<string, string[]>();
  for (const tie of ties) {
    const members = [...new Set(tie.flatMap((id) => sets.get(id) ?? [id]))].sort(byText);
    for (const id of members) sets.set(id, members);
  }
  return new Map([...sets].map(([id, members]) => [id, members[0] ?? id]));
}
