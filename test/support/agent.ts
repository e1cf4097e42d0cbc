// A quick `command` agent for end-to-end tests, driven by rules.
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { shellWord } from "../../src/base/text.ts";
import { write } from "./world.ts";

/** The first rule that fits a call is used. With none, the parts of routines/shared get a plain yes and no edit. */
export interface Rule {
  /** Must be in the prompt. A pattern's groups fill `$1`… in `write` and `run`. */
  when?: string | RegExp;
  step?: string | RegExp;
  model?: string;
  /** A part of routines/shared. Without it, a rule with `write` fits only agents that may write. */
  part?: "explorer" | "worker" | "reviewer";
  /** Fits only this many calls. Needs the sandbox off, as do `calls`. */
  times?: number;
  /** Null deletes the file. */
  write?: Record<string, string | null>;
  /** A shell line, run in the worktree. */
  run?: string;
  /** After its edits, it waits for `release` of this name. Needs the sandbox off. */
  hold?: string;
  /** Laid over the part's usual answer. */
  answer?: object;
  /** Printed in place of an answer. */
  print?: string;
  /** Dollars; null leaves it unknown. Default: 0.01. */
  cost?: number | null;
  /** 75 is a usage limit. */
  exit?: number;
}

export interface Call {
  step: string;
  role: "read-only" | "write";
  part?: Rule["part"];
  model: string;
  effort: string;
  prompt: string;
  pid: number;
}

/** Use as `world({ config: { agent: agent.config } })`. */
export function scriptAgent(rules: Rule[] = [], whenDone: (cleanUp: () => void) => void = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), "agent-"));
  const program = join(import.meta.dirname, "agent.cjs");
  whenDone(() => rmSync(folder, { recursive: true, force: true }));
  write(join(folder, "calls.jsonl"), "");
  let ids = 0;

  /** Replaces the rules. */
  function script(next: Rule[]) {
    const plain = (_key: string, value: unknown) =>
      value instanceof RegExp ? { source: value.source, flags: value.flags } : value;
    write(
      join(folder, "rules.new"),
      JSON.stringify(
        next.map((rule) => ({ ...rule, id: ids++ })),
        plain,
      ),
    );
    renameSync(join(folder, "rules.new"), join(folder, "rules.json"));
  }
  script(rules);

  return {
    config: {
      command: `exec ${[process.execPath, program, folder].map(shellWord).join(" ")}`,
      read: [folder, program],
    },
    script,
    calls: (): Call[] =>
      readFileSync(join(folder, "calls.jsonl"), "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    isHolding: (name: string) => existsSync(join(folder, `${name}.reached`)),
    release: (name: string) => write(join(folder, name), ""),
  };
}
