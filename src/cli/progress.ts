import { existsSync, readFileSync } from "node:fs";
import { clip } from "../base/text.ts";
import { formatSpan } from "../base/time.ts";
import type { RunStore } from "../store/run.ts";
import { paint } from "../views/terminal.ts";
import { fit } from "../views/wrap.ts";
import { say } from "./output.ts";

const REFRESH_MS = 100;
const CLEAR_LINE = "\r\u001b[K";

const finished = (text: string): string => paint("dim", `· ${fit(text, 2, "stderr")}`, "stderr");

/** Shows a run's log as it grows, whichever process is writing it. A terminal also gets a running clock. */
export async function withProgress<T>(run: RunStore, work: () => Promise<T>): Promise<T> {
  const { stderr } = process;
  const read = (): string[] =>
    existsSync(run.progressLog) ? readFileSync(run.progressLog, "utf8").split("\n").slice(0, -1) : [];
  let shown = read().length;
  let current: { text: string; since: number } | undefined;

  function draw(): void {
    if (!current) return;
    const text = clip(current.text, Math.max(20, (stderr.columns || 80) - 14));
    stderr.write(CLEAR_LINE + paint("dim", `· ${text} ${formatSpan(Date.now() - current.since)}`, "stderr"));
  }

  function refresh(): void {
    const lines = read();
    for (const line of lines.slice(shown)) {
      const text = line.slice(line.indexOf(" ") + 1);
      if (!stderr.isTTY) say(`· ${text}`);
      else {
        if (current) stderr.write(`${CLEAR_LINE}${finished(current.text)}\n`);
        current = { text, since: Date.now() };
      }
    }
    shown = lines.length;
    draw();
  }

  const timer = setInterval(refresh, REFRESH_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    refresh();
    if (current) stderr.write(`${CLEAR_LINE}${finished(current.text)}\n\n`);
  }
}
