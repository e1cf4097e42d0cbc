import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { shortCommit } from "../../base/text.ts";
import { safe, toPlain } from "../../views/plain.ts";
import { describeCheck } from "../../views/proof.ts";
import { paint } from "../../views/terminal.ts";
import { findRun, openHome } from "../home.ts";
import { type Flags, print } from "../output.ts";

export function main(flags: Flags, part: string | undefined): void {
  const run = findRun(openHome(flags), part);
  const { checks } = run.work.read();
  const logs = (existsSync(run.logDir) ? readdirSync(run.logDir) : [])
    .map((name) => ({ name, path: join(run.logDir, name), check: checks.find(({ log }) => log === name) }))
    .map((log) => ({ ...log, order: log.path === run.progressLog ? 0 : statSync(log.path).mtimeMs }))
    .sort((a, b) => a.order - b.order)
    .map(({ name, path, check }) => ({ name, check, text: readFileSync(path, "utf8") }))
    .filter(({ text, check }) => text || check);
  print(flags, { id: run.id, logs }, () => {
    const parts = logs.map(({ name, check, text }) => {
      const title = check ? `${toPlain(describeCheck(check))}, on ${shortCommit(check.commit)}` : name;
      return `${paint("bold", `── ${title}`)}\n${safe(text).trimEnd()}`;
    });
    return parts.join("\n\n") || `${run.id} has no logs: it has not started, or they were aged out.`;
  });
}
