// Holds what the stand-in really answered in a test to GitHub's OpenAPI description.
import type { Call } from "../faults.ts";
import { loadChecker } from "./check.ts";

const TEMPLATES: [RegExp, string][] = [
  [/^(\w+ \/repos)\/[^/]+\/[^/]+/, "$1/{owner}/{repo}"],
  [/\/issues\/\d+/, "/issues/{issue_number}"],
  [/\/pulls\/\d+/, "/pulls/{pull_number}"],
  [/\/comments\/\d+/, "/comments/{comment_id}"],
  [/\/labels\/.+/, "/labels/{name}"],
  [/\/commits\/\w+/, "/commits/{ref}"],
  [/\/branches\/.+/, "/branches/{branch}"],
  [/\/collaborators\/[^/]+/, "/collaborators/{username}"],
];

/** The operations that were called, and what is wrong with the longest answer to each. */
export async function checkAnswers(calls: Call[]): Promise<{ operations: string[]; faults: string[] }> {
  const check = await loadChecker();
  const longest = new Map(
    calls
      .filter(({ route, status = 500, fault }) => /^\w+ \/(repos|user)\b/.test(route) && status < 300 && !fault)
      .sort((a, b) => String(a.answer).length - String(b.answer).length)
      .map((call) => [TEMPLATES.reduce((route, [part, name]) => route.replace(part, name), call.route), call]),
  );
  const faults = [...longest].flatMap(([operation, { status = 0, answer }]) =>
    check(operation, status, JSON.parse(String(answer))),
  );
  return { operations: [...longest.keys()], faults };
}
