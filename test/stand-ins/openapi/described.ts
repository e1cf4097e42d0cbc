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
  [/\/jobs\/\d+/, "/jobs/{job_id}"],
];

let checker: ReturnType<typeof loadChecker> | undefined;

/** What is wrong with the answers. Left out are planted faults, and 304 and 401, which any route can give. */
export async function checkAnswers(calls: Call[]): Promise<string[]> {
  checker ??= loadChecker();
  const check = await checker;
  const faults = calls.flatMap(({ route, status, answer, fault }) => {
    if (!/^\w+ \/(repos|user)\b/.test(route) || fault || !status || [304, 401].includes(status)) return [];
    const operation = TEMPLATES.reduce((text, [part, name]) => text.replace(part, name), route);
    return check(operation, status, answer && JSON.parse(String(answer)));
  });
  return [...new Set(faults)];
}
