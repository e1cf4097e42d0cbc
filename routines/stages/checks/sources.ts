// Every finding carries a source, and every source resolves.
import { posix } from "node:path";
import { clip, decodeText, type Snapshot, type Texts } from "../../../src/index.ts";
import { itemsUnder, proseOf } from "./markdown.ts";

const MOST_COMMANDS = 10;
const MOST_URLS = 20;
/** A command is in backticks, and a path may hold one level of brackets, as in `app/[id]/page.tsx`. */
const CITATION = /\[src:(?:((?:`[^`]{0,500}`|\[[^[\]`]{0,100}\]|[^[\]`]){1,600})\])?/g;

export type Source =
  | { kind: "lines"; path: string; from: number; to: number }
  | { kind: "absent"; path: string }
  | { kind: "url"; url: string }
  | { kind: "answer"; id: string }
  | { kind: "command"; command: string; exitCode: number }
  | { kind: "unreadable" };

export interface Citation {
  /** `file:line` */
  place: string;
  text: string;
  source: Source;
}

/** What sources are held against. */
export interface Ground {
  snapshot: Snapshot;
  /** The stages' own files, such as `01-what/intent.md`. */
  documents: Texts;
  answers: string[];
  /** The goal, the answers and the like. */
  ownersWords: string[];
  /** The repository's lines that hold a text. */
  search(text: string): Promise<string[]>;
  /** What each command gave when the runner ran it. */
  exitCodes: Map<string, number | undefined>;
}

export function parseSource(text: string): Source {
  const [, command, code] = /^(?:\$ )?(.+?)[\s,→]+exit(?: code)? (\d+)$/.exec(text) ?? [];
  if (command) return { kind: "command", command: command.replace(/^`(.*)`$/, "$1"), exitCode: Number(code) };
  const bare = text.replaceAll("`", "");
  if (/^https?:\/\/\S+$/.test(bare) && URL.canParse(bare)) return { kind: "url", url: bare };
  const [, kind, rest = ""] = /^(absent|answer):\s*(.+)$/.exec(bare) ?? [];
  if (kind === "answer") return { kind, id: rest };
  if (kind === "absent") return { kind, path: tidyPath(rest) };
  const [, path, from, to = from] = /^(.+):(\d+)(?:[-–](\d+))?$/.exec(bare) ?? [];
  return path ? { kind: "lines", path: tidyPath(path), from: Number(from), to: Number(to) } : { kind: "unreadable" };
}

export function tidyPath(path: string): string {
  return posix.normalize(path).replace(/\/$/, "");
}

export function holds(paths: string[], path: string): boolean {
  return path === "." || paths.some((other) => other === path || other.startsWith(`${path}/`));
}

export function isOutside(path: string): boolean {
  return /^(\/|~|\.\.(\/|$)|$)/.test(path);
}

export function citationsIn(files: Texts): Citation[] {
  return Object.entries(files)
    .filter(([name]) => name.endsWith(".md"))
    .flatMap(([name, markdown]) =>
      proseOf(markdown).flatMap(({ line, text }) =>
        [...text.matchAll(CITATION)].map(([, inner = ""]) => ({
          place: `${name}:${line}`,
          text: inner.trim(),
          source: parseSource(inner.trim()),
        })),
      ),
    );
}

export function withoutCitations(text: string): string {
  return text.replace(CITATION, "").trim();
}

/** As one line that cites nothing. */
export function plain(text: string): string {
  return withoutCitations(text.replace(/\s+/g, " "));
}

export function urlsIn(citations: Citation[]): string[] {
  return [...new Set(citations.flatMap(({ source }) => (source.kind === "url" ? [source.url] : [])))];
}

export function commandsIn(citations: Citation[]): string[] {
  return [...new Set(citations.flatMap(({ source }) => (source.kind === "command" ? [source.command] : [])))].slice(
    0,
    MOST_COMMANDS,
  );
}

export async function sourceFaults(files: Texts, ground: Ground): Promise<string[]> {
  const citations = citationsIn(files);
  const isGiven = new Map<string, boolean>();
  for (const url of urlsIn(citations).slice(0, MOST_URLS))
    isGiven.set(url, gives(ground.ownersWords, url) || gives(await ground.search(url), url));
  const faults = await Promise.all(
    citations.map(async ({ place, text, source }) => {
      const cause = await whyNot(source, ground, isGiven);
      return cause ? [`${place}: [src: ${clip(text, 100)}] does not resolve: ${cause}`] : [];
    }),
  );
  return [...handoffFaults(files["handoff.md"]), ...faults.flat()];
}

function handoffFaults(handoff: string | undefined): string[] {
  if (handoff === undefined) return [];
  const missing = ["Findings", "Decisions", "Unknowns"].filter((heading) => !itemsUnder(handoff, heading));
  const bare = (itemsUnder(handoff, "Findings") ?? []).filter(
    ({ text }) => !text.includes("[src:") && !/^none\.?$/i.test(text),
  );
  return [
    ...missing.map((heading) => `handoff.md:1: it has no "## ${heading}"`),
    ...bare.map(({ line }) => `handoff.md:${line}: this finding has no source`),
  ];
}

/** The whole address, and not the start of a longer one. */
function gives(texts: string[], url: string): boolean {
  const goesOn = (rest: string): boolean => /^\/?[.,;:!?]*[\w%=&~+@-]/.test(rest);
  return texts.some((text) => !text.split(url).slice(1).every(goesOn));
}

async function whyNot(
  source: Source,
  { snapshot, documents, answers, exitCodes }: Ground,
  isGiven: Map<string, boolean>,
): Promise<string | undefined> {
  switch (source.kind) {
    case "unreadable":
      return "a source is path:line, a URL, answer:ID, `command` exit N, or absent:path";
    // Fetching an address that an agent chose would give it a way out of the sandbox.
    case "url":
      if (!isGiven.has(source.url)) return `a stage may cite ${MOST_URLS} addresses at most`;
      return isGiven.get(source.url)
        ? undefined
        : "neither the owner nor the repository gives that address, and the runner fetches none";
    case "answer":
      return answers.includes(source.id) ? undefined : "no answer has that id";
    case "absent":
      if (isOutside(source.path)) return "that is outside the repository";
      if (/[*?]/.test(source.path)) return "absent takes one path, not a pattern";
      return holds(await snapshot.list(), source.path) ? "it exists" : undefined;
    case "command": {
      if (!exitCodes.has(source.command)) return `a stage may cite ${MOST_COMMANDS} commands at most`;
      const exitCode = exitCodes.get(source.command);
      if (exitCode === undefined) return "the runner could not set the project up to run it";
      return exitCode === source.exitCode ? undefined : `it exited with ${exitCode} when the runner ran it`;
    }
    case "lines": {
      const bytes = await snapshot.read(source.path);
      const content = bytes ? decodeText(bytes) : new Map(Object.entries(documents)).get(source.path);
      if (content === undefined) return "there is no such file";
      const count = content === "" ? 0 : content.replace(/\n$/, "").split("\n").length;
      return source.from >= 1 && source.from <= source.to && source.to <= count
        ? undefined
        : `the file has lines 1 to ${count}`;
    }
  }
}
