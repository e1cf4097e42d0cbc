// What is verified and what is not comes from exit codes, never from a routine's words.
import { type Block, type Line, list } from "../base/blocks.ts";
import { plural, shortCommit } from "../base/text.ts";
import { formatSpan } from "../base/time.ts";
import type { Repo } from "../config/schema.ts";
import type { Change, Check } from "../workspace/types.ts";
import { proofsOf, type RunRecords } from "./records.ts";

const FILES_SHOWN = 6;

export function describeCheck({ command, exitCode, durationMs }: Check): Line {
  if (exitCode === null) return ["– ", { code: command }, " has no exit code, so it counts as not run"];
  return [exitCode === 0 ? "✓ " : "✗ ", { code: command }, ` exit ${exitCode}, ${formatSpan(durationMs ?? 0)}`];
}

export function describeChange({ files, added, removed }: Change): string {
  const more = files.length > FILES_SHOWN ? ` and ${files.length - FILES_SHOWN} more` : "";
  return `${plural(files.length, "file")}, +${added} −${removed}: ${files.slice(0, FILES_SHOWN).join(", ")}${more}`;
}

/** The checks on one commit, then all that they leave unproven. */
export function proofBlocks(records: RunRecords, commit: string | undefined, unknown: string[] = []): Block[] {
  const checks = records.work.checks.filter((check) => check.commit === commit);
  return [
    ...list(`Checks on ${shortCommit(commit ?? "")}`, checks.map(describeCheck)),
    ...list("Not verified", [...(commit ? notVerified(records, commit, checks) : []), ...unknown]),
  ];
}

function notVerified(records: RunRecords, commit: string, checks: Check[]): Line[] {
  const proofs = proofsOf(records).filter((proof) => proof.commit === commit);
  const planned = new Set([
    ...proofs.flatMap((proof) => proof.planned),
    ...(proofs.length > 0 ? [] : configured(records)),
  ]);
  const gaps = [...planned].flatMap((command): Line[] => {
    const exitCode = checks.findLast((check) => check.stage === "check" && check.command === command)?.exitCode ?? null;
    return exitCode === 0 ? [] : [[{ code: command }, exitCode === null ? " was not run" : " failed"]];
  });
  if (proofs.length === 0) return [`No full set of checks ran on ${shortCommit(commit)} in this run.`, ...gaps];
  const beyond =
    planned.size === 0 ? "Everything: the repository has no checks." : "Anything that these checks do not exercise.";
  return [...gaps, ...new Set(proofs.flatMap((proof) => proof.notes)), beyond];
}

function configured({ checkpoint }: RunRecords): string[] {
  return (checkpoint.repo.checks ?? []).map(({ run }) => run);
}

/** How the checks were run, with whatever the owner let into the sandbox. Names only, never values. */
export function describeSandbox({ sandbox, setup = [], copy = [], env = {} }: Repo): Line {
  const rules = sandbox === "off" ? {} : { hosts: sandbox.hosts, "local ports": sandbox.ports, reads: sandbox.read };
  const extras = Object.entries({ ...rules, setup, copied: copy, env: Object.keys(env) })
    .filter(([, items]) => items.length > 0)
    .map(([name, items]) => `; ${name}: ${items.join(", ")}`);
  return [sandbox === "off" ? { strong: "off: install scripts and checks ran with your own access" } : "on", ...extras];
}
