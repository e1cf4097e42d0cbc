import { plural } from "../../base/text.ts";
import { safe } from "../../views/plain.ts";
import { paint, type Style } from "../../views/terminal.ts";
import { fit } from "../../views/wrap.ts";
import type { Finding } from "./finding.ts";

const MARKS: Record<Finding["status"], [string, Style]> = {
  ok: ["✓", "green"],
  warning: ["!", "yellow"],
  failed: ["✗", "red"],
  skipped: ["-", "dim"],
};
const TOPIC_WIDTH = 17;

/** A repository's findings come under its name. */
export function findingText({ topic, repo, status, message, remedy }: Finding, previous?: Finding): string {
  const [mark, style] = MARKS[status];
  const heading = repo && repo !== previous?.repo ? `\n${paint("bold", repo)}\n` : "";
  const text = safe(remedy ? `${message}\n→ ${remedy}` : message);
  return `${heading}${paint(style, mark)} ${topic.padEnd(TOPIC_WIDTH)}${fit(text, TOPIC_WIDTH + 2)}`;
}

export function conclusion(findings: Finding[]): string {
  const count = (wanted: Finding["status"]): number => findings.filter(({ status }) => status === wanted).length;
  const warnings = count("warning") > 0 ? `, with ${plural(count("warning"), "warning")}` : "";
  return `\n${count("failed") > 0 ? plural(count("failed"), "failure") : "Nothing failed"}${warnings}.`;
}

/** On a terminal, a line that says the next finding is on its way. With no text, it is taken away. */
export function showWaiting(text = ""): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\u001b[K${paint("dim", text, "stderr")}`);
}
