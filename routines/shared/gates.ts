import { parse } from "jsonc-parser";
import * as z from "zod";
import { type Change, decodeText, type Proof, type Run, shellWord } from "../../src/index.ts";
import { type Claim, claimsAbout } from "./answers.ts";
import { type Brief, criteriaOf, type GateFailure } from "./brief.ts";
import { TEST_FILE } from "./risks.ts";

export interface Gated {
  proof?: Proof | undefined;
  failure?: GateFailure | undefined;
}

const FORMAT_CHECK = /^((format|fmt|prettier)[:-]check|(check|lint)[:-](format|fmt|prettier))$/;

const GATES = ["format", "lint", "tests"] as const;

/** Undefined for a command that names none of them, such as a build. */
function gateOf(command: string): (typeof GATES)[number] | undefined {
  if (/\b(tests?|pytest|vitest|jest|mocha|rspec|e2e)\b/.test(command)) return "tests";
  if (/\b(format|fmt|gofmt|prettier)\b/.test(command)) return "format";
  return /lint\b|\b(biome|ruff|clippy|rubocop|vet)\b/.test(command) ? "lint" : undefined;
}

/** Format, lint, tests. Nothing moves past a command of another kind, which the later ones may need. */
export function inGateOrder(commands: string[]): string[] {
  const barrier = commands.findIndex((command) => !gateOf(command));
  const free = barrier < 0 ? commands : commands.slice(0, barrier);
  const sorted = GATES.flatMap((gate) => free.filter((command) => gateOf(command) === gate));
  return barrier < 0
    ? sorted
    : [...sorted, ...commands.slice(barrier, barrier + 1), ...inGateOrder(commands.slice(barrier + 1))];
}

export async function gateCommands(run: Run): Promise<string[]> {
  const planned = await run.plannedChecks("planned-checks");
  return inGateOrder([...(run.repo.checks ? [] : await formatScript(run, planned)), ...planned]);
}

/** An update cannot spoil the layout, so the usual checks leave it out. An agent can. */
async function formatScript({ snapshot, repo }: Run, [usual]: string[]): Promise<string[]> {
  const manifest = await snapshot.read(`${repo.folder ?? "."}/package.json`);
  const { scripts } =
    z.object({ scripts: z.record(z.string(), z.unknown()) }).safeParse(manifest && parse(decodeText(manifest))).data ??
    {};
  const name = Object.keys(scripts ?? {}).find((script) => FORMAT_CHECK.test(script));
  return name ? [`${usual?.split(" ")[0] ?? "npm"} run ${name}`] : [];
}

/** Secrets, format, the answer's schema, lint, tests: as far as the first failure. */
export async function runGates(run: Run, brief: Brief, own: string[], change: Change, claims: Claim[]): Promise<Gated> {
  if (change.conflicts.length > 0)
    return { failure: { gate: "conflicts", lines: `Still in conflict: ${change.conflicts.join(", ")}` } };
  const secrets = await run.scan("secrets", change);
  if (secrets.length > 0) return { failure: { gate: "secrets", lines: secrets.join("\n") } };

  const criteria = criteriaOf(brief);
  const faults = claimsAbout(criteria.length, change.files).safeParse(claims).error?.issues;
  const further = [...(brief.checks ?? []), ...[...criteria, ...claims].flatMap(({ check }) => check?.trim() || [])];
  const formatted = own.findLastIndex((command) => gateOf(command) === "format") + 1;
  // The answer's gate needs no worktree, so one install serves the gates on both sides of it.
  const commands = faults ? own.slice(0, formatted) : [...new Set([...own, ...further])];
  const proof = faults && commands.length === 0 ? undefined : await run.check("checks", change, commands);
  if (proof?.failure) {
    const { stage, command, lines } = proof.failure;
    const gate = stage === "setup" ? stage : own.includes(command) ? (gateOf(command) ?? "lint") : "tests";
    return { proof, failure: { gate, command, lines } };
  }
  return faults ? { failure: { gate: "answer", lines: faults.map(({ message }) => message).join("\n") } } : { proof };
}

/** What a change is measured against. */
export function baseOf(run: Run, { base }: Change): { commit: string } {
  return base ? { commit: base } : run.start;
}

/**
 * Of the commands that workers named, those that fail without the change. One that passes anyway proves nothing.
 * The change's tests are put in first, since any test fails where it does not exist.
 */
export async function tellingChecks(run: Run, brief: Brief, change: Change, claims: Claim[]): Promise<string[]> {
  const criteria = criteriaOf(brief);
  const named = claims.flatMap(({ criterion, check }) => (criteria[criterion - 1]?.check ? [] : check?.trim() || []));
  if (named.length === 0) return [];
  const without = (brief.revises ? undefined : brief.from) ?? baseOf(run, change);
  const tests = (await run.diff(without, change)).files
    .filter(({ path, status }) => status !== "deleted" && TEST_FILE.test(path))
    .map(({ path }) => shellWord(`:(top,literal)${path}`));
  // The sandbox may not write the worktree's own index.
  const restore = `GIT_INDEX_FILE="$(mktemp -u)" git restore --source=${change.commit} -- ${tests.join(" ")} || exit 0; `;
  const telling: string[] = [];
  for (const [index, command] of [...new Set(named)].entries()) {
    const { failure } = await run.check(`without-${index + 1}`, without, [(tests.length > 0 ? restore : "") + command]);
    if (failure?.stage === "check") telling.push(command);
  }
  return telling;
}
