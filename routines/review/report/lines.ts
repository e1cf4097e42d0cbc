import { type Block, type Line, list, plural, type Span, shellWord } from "../../../src/index.ts";
import { bySeverity, copyKey, type Finding, type ReviewData, type Skip, type Update } from "../data.ts";
import { groupBy, idOf, someOf } from "../names.ts";

const MOST_UP_FRONT = 12;
const MOST_ADVISORIES = 5;
const MOST_IN_DETAILS = 20;

/** A list cut to a length that can be read; `report.data` has all of it. */
export function bounded(title: string, items: Line[], most: number = MOST_IN_DETAILS): Block[] {
  const rest = items.length - most;
  return list(title, rest > 1 ? [...items.slice(0, most), `and ${rest} more`] : items);
}

/** "lodash 4.17.20 → 4.17.21" for one, or else how many. */
export function inBrief(updates: Update[]): string {
  const [only] = updates;
  return only && updates.length === 1 ? moveOf(only) : plural(updates.length, "dependency", "dependencies");
}

export function moveOf({ name, from, to }: Update): string {
  return `${name} ${from} → ${to}`;
}

export function countAdvisories(findings: Finding[]): string {
  return plural(new Set(findings.map(({ id }) => id)).size, "advisory", "advisories");
}

/** `verb` is "fixes" only once the lockfile has been read back. */
export function updateBlocks(
  title: string,
  updates: Update[],
  verb: "fixes" | "to fix",
): Pick<Parts, "blocks" | "details"> {
  const lines = updates.map((update) => updateLine(update, verb, updates));
  const isLong = lines.length > MOST_UP_FRONT + 1;
  return { blocks: bounded(title, lines, MOST_UP_FRONT), details: isLong ? bounded("All updates", lines, 200) : [] };
}

function updateLine(update: Update, verb: string, all: Update[]): Line {
  const { name, from, to, bump, transitive, deprecated, fixes, group, link } = update;
  const partners = all.filter((other) => other.unit === update.unit && other.name !== name).map((other) => other.name);
  const notes = [
    bump === "major" ? "breaking range" : bump,
    transitive && "lockfile only",
    deprecated && `${from} is deprecated`,
    group ?? (partners.length > 0 && `moves with ${someOf(partners)}`),
  ];
  const spans: Span[] = [{ strong: name }, ` ${from} → ${to} (${notes.filter(Boolean).join(", ")})`];
  const [worst, ...others] = fixes.toSorted(bySeverity);
  if (worst) {
    spans.push(`, ${verb} ${worst.severity} `, idSpan(worst));
    if (worst.path.length > 1) spans.push(` in ${worst.path.join(" > ")}`);
    if (others.length > 0) spans.push(` and ${others.length} more`);
  }
  return link ? [...spans, " · ", link] : spans;
}

function idSpan({ id, url }: Finding): Span {
  const text = /^\d+$/.test(id) ? `advisory ${id}` : id;
  return url ? { text, url } : text;
}

function findingLine(findings: ReviewData["advisories"]): Line {
  const [worst, ...others] = findings.toSorted(bySeverity);
  if (!worst) return "";
  const { name, version, path, severity, title, reason } = worst;
  const via = path.length > 1 ? ` (${path.join(" > ")})` : "";
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  const why = reason ? ` ${reason[0]?.toUpperCase()}${reason.slice(1)}.` : "";
  return [
    { strong: name },
    ` ${version}${via}: ${severity} `,
    idSpan(worst),
    `${title && `, ${title.replace(/\.$/, "")}`}${more}.${why}`,
  ];
}

export interface Parts {
  blocks: Block[];
  details: Block[];
}

const SECTIONS: [Skip["kind"][], string][] = [
  [["held"], "Held until a newer version appears"],
  [["deprecated"], "Deprecated, with nothing to move to"],
  [["major"], "Breaking-range updates, not proposed"],
  [["waiting"], "Waiting"],
  [["rule"], "Ruled out"],
  [["unknown", "unmanaged"], "Not reviewed"],
];

/** What is not being updated: advisories up front, and the rest below the fold. */
export function leftAlone({ skipped, advisories }: ReviewData, repo: string): Parts {
  const unfixed = advisories.filter(({ reason }) => reason);
  const lines = [...groupBy(unfixed, (finding) => `${idOf(finding)} ${finding.reason}`).values()].map(findingLine);
  const details = SECTIONS.flatMap(([kinds, title]): Block[] => {
    const own = skipped.filter(({ kind }) => kinds.includes(kind));
    const items = bounded(
      title,
      own.map(({ name, reason }) => [{ strong: name }, ` ${reason}`]),
    );
    if (own[0]?.kind !== "held") return items;
    const undo = `sereno run review ${shellWord(repo)} --again --set retry=${shellWord(own[0].name)}`;
    return [...items, { type: "text", text: ["To have one offered again: ", { code: undo }] }];
  });
  return {
    blocks: bounded("Advisories not fixed", lines, MOST_ADVISORIES),
    details: [
      ...(lines.length > MOST_ADVISORIES + 1 ? bounded("All advisories not fixed", lines, 50) : []),
      ...details,
    ],
  };
}

export function fixedBlocks(updates: Update[]): Block[] {
  const fixed = new Map(updates.flatMap(({ fixes }) => fixes.map((one) => [copyKey(one), one] as const)));
  return bounded(
    "Advisories fixed",
    [...fixed.values()].sort(bySeverity).map((finding) => findingLine([finding])),
  );
}
