import { readFileSync } from "node:fs";
import { describeLog, logsOf, noLogs } from "../../views/logs.ts";
import { safe, toPlain } from "../../views/plain.ts";
import { paint } from "../../views/terminal.ts";
import { findRun, openHome } from "../home.ts";
import { type Flags, print } from "../output.ts";

export function main(flags: Flags, part: string | undefined): void {
  const run = findRun(openHome(flags), part);
  const logs = logsOf(run).map(({ name, path, check }) => ({ name, check, text: readFileSync(path, "utf8") }));
  print(flags, { id: run.id, logs }, () => {
    const parts = logs.map((log) => `${paint("bold", `── ${toPlain(describeLog(log))}`)}\n${safe(log.text).trimEnd()}`);
    return parts.join("\n\n") || noLogs(run);
  });
}
