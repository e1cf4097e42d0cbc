// What every agent is told besides its own prompt. The agents' own loading of a repository's settings stays off,
// since it would also start that repository's hooks and servers.
import { posix } from "node:path";
import { clip, decodeText } from "../base/text.ts";
import type { CallRecord } from "../store/records/agent.ts";
import { importsOf } from "../workspace/imports.ts";
import type { Snapshot } from "../workspace/types.ts";

const RULES = /(^|\/)(CLAUDE|AGENTS)\.md$/;
const SKILL = /(^|\/)\.(claude|agents|codex)\/skills\/[^/]+\/SKILL\.md$/;
const LONGEST_RULES = 32_000;
const MOST_RULES = 20;
const MOST_LISTED = 100;

/** The rules and their imports in full, and the skills by path. From the start commit, so that one agent cannot rewrite the next one's. */
export async function repositoryRules(snapshot: Snapshot, folder = "."): Promise<string> {
  const files = await snapshot.list();
  const read = async (path: string): Promise<string> => decodeText((await snapshot.read(path)) ?? Buffer.alloc(0));
  const folders = [".", ".claude", posix.normalize(`${folder}/.`)];
  const rules = files.filter((path) => RULES.test(path));
  const general = rules.filter((path) => folders.includes(posix.dirname(path)));
  for (const path of general) {
    for (const imported of await importsOf(snapshot, path))
      if (general.length < MOST_RULES && files.includes(imported) && !general.includes(imported))
        general.push(imported);
  }
  const local = rules.filter((path) => !general.includes(path)).slice(0, MOST_LISTED);
  // One is often a link to the other.
  const texts = new Map(await Promise.all(general.map(async (path) => [(await read(path)).trim(), path] as const)));
  const skills = await Promise.all(
    files
      .filter((path) => SKILL.test(path))
      .slice(0, MOST_LISTED)
      .map(async (path) => `- ${path}: ${clip(descriptionOf(await read(path)), 500)}`),
  );
  return [
    ...[...texts].map(([text, path]) => `## The repository's rules (${path})\n\n${clip(text, LONGEST_RULES)}`),
    ...(local.length > 0
      ? [`## Rules of single folders\n\nRead these before you work in their folders: ${local.join(", ")}`]
      : []),
    ...(skills.length > 0
      ? [`## The repository's skills\n\nWhen one fits the work, read it and follow it.\n${skills.join("\n")}`]
      : []),
  ].join("\n\n");
}

function descriptionOf(skill: string): string {
  return (/^description:[ \t]*[>|]?-?(.*(\r?\n[ \t]+.*)*)/m.exec(skill)?.[1] ?? "").replace(/\s+/g, " ").trim();
}

export function leash(role: CallRecord["role"], schema: object, conflicts: string[]): string {
  const limits =
    role === "read-only"
      ? "You may read and run things, but leave every file as it is. Dependencies are not installed."
      : `You may change only these paths, given from the repository's root: ${role.owns.join(", ")}. Remove any scratch file before you finish.`;
  return [
    "## How this works",
    "You work unattended in a private copy of the repository, most likely with no network. " +
      "Do not commit, push or switch branches: the runner commits the files as you leave them, runs the checks itself, and asks a person before anything leaves this copy.",
    `${limits} The runner compares the files afterwards, and any other change fails your whole step.`,
    ...(conflicts.length > 0 ? [`A merge left conflicts in: ${conflicts.join(", ")}.`] : []),
    `End with your answer: one JSON object that fits this schema, and no other text.\n${JSON.stringify(schema)}`,
  ].join("\n\n");
}
