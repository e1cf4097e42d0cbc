import { parse } from "jsonc-parser";
import { type Change, decodeText, type Proof, type Run, z } from "../../src/index.ts";
import { type Claim, claimsAbout } from "./answers.ts";
import { type Brief, criteriaOf, type GateFailure } from "./brief.ts";

export interface Gated {
  proof?: Proof | undefined;
  failure?: GateFailure | undefined;
}

const FORMAT_CHECK = /^((format|fmt|prettier)[:-]check|(check|lint)[:-](format|fmt|prettier))$/;

function gateOf(command: string): "format" | "lint" | "tests" {
  if (/\b(tests?|pytest|vitest|jest|mocha|rspec|e2e)\b/.test(command)) return "tests";
  return /\b(format|fmt|gofmt|prettier)\b/.test(command) ? "format" : "lint";
}

/** The repository's checks: format first and tests last. What lies between, such as a build, keeps the owner's order. */
export async function gateCommands(run: Run): Promise<string[]> {
  const planned = await run.plannedChecks("planned-checks");
  const commands = [...planned, ...(run.repo.checks ? [] : await formatScript(run, planned))];
  return ["format", "lint", "tests"].flatMap((gate) => commands.filter((command) => gateOf(command) === gate));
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
  // The answer's gate needs no worktree, so one install serves the gates on both sides of it.
  const commands = faults ? own.filter((command) => gateOf(command) === "format") : [...new Set([...own, ...further])];
  const proof = faults && commands.length === 0 ? undefined : await run.check("checks", change, commands);
  if (proof?.failure) {
    const { stage, command, lines } = proof.failure;
    const gate = stage === "setup" ? stage : own.includes(command) ? gateOf(command) : "tests";
    return { proof, failure: { gate, command, lines } };
  }
  return faults ? { failure: { gate: "answer", lines: faults.map(({ message }) => message).join("\n") } } : { proof };
}

/** Of the commands that workers named, those that fail without the change. One that passes anyway proves nothing. */
export async function tellingChecks(run: Run, brief: Brief, claims: Claim[]): Promise<string[]> {
  const criteria = criteriaOf(brief);
  const named = claims.flatMap(({ criterion, check }) => (criteria[criterion - 1]?.check ? [] : check?.trim() || []));
  const telling: string[] = [];
  for (const [index, command] of [...new Set(named)].entries()) {
    const { failure } = await run.check(`without-${index + 1}`, (brief.revises ? undefined : brief.from) ?? run.start, [
      command,
    ]);
    if (failure?.stage === "check") telling.push(command);
  }
  return telling;
}
