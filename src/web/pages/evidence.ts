// A run's diff, logs, timeline and files.
import { createReadStream } from "node:fs";
import { text as readAll } from "node:stream/consumers";
import { MEBIBYTE, readTextFolder } from "../../base/files.ts";
import type { Home } from "../../store/home.ts";
import type { RunStore } from "../../store/run.ts";
import { diffLines, diffOf } from "../../views/diff.ts";
import { handleOf } from "../../views/handle.ts";
import { type Content, type Html, html, htmlLine, htmlTime } from "../../views/html.ts";
import { describeLog, type Log, logsOf, noLogs } from "../../views/logs.ts";
import type { RunRecords } from "../../views/records.ts";
import { timeline } from "../../views/timeline.ts";

const LONGEST_DIFF = MEBIBYTE;
const LONGEST_LOG = 64 * 1024;
/** A file with more lines than this, such as a lockfile, starts folded. */
const LONGEST_OPEN = 300;

function fold(title: Content, isOpen: boolean, body: Content): Html {
  return html`<details class="fold" ${isOpen && html`open`}><summary>${title}</summary>${body}</details>`;
}

export async function diffView(home: Home, records: RunRecords, commit: string | undefined): Promise<Content> {
  const { id } = records.checkpoint;
  const diff = await diffOf(home, records, { commit, maxBytes: LONGEST_DIFF });
  if (!diff) return html`<p>${id} changed nothing.</p>`;
  const cut = html`<p class="card trouble"><strong>This is only the first MiB of the diff.</strong> <code>sereno diff ${handleOf(id)}</code> prints more.</p>`;
  // Every line of a whole diff has a prefix, so only the mark of a cut one starts with a bracket.
  return [/\n\[[^\n]*\n$/.test(diff) && cut, diff.split(/(?<=\n)(?=diff )/).map(fileDiff)];
}

function fileDiff(diff: string): Html {
  const [first, ...lines] = diffLines(diff.replace(/\n$/, ""));
  const name = first?.text.replace(/^diff --git /, "").replace(/^a\/(.*) b\/\1$/, "$1");
  const count = (wanted: string): number => lines.filter(({ kind }) => kind === wanted).length;
  const shown = lines.filter(({ kind, text }) => kind !== "header" || !/^(index|---|\+\+\+) /.test(text));
  return fold(
    html`<code>${name}</code> <b class="good">+${count("added")}</b> <b class="bad">−${count("removed")}</b>`,
    lines.length <= LONGEST_OPEN,
    html`<pre class="diff">${shown.map(({ kind, text }) => html`<span class="${kind}">${text}\n</span>`)}</pre>`,
  );
}

/** What failed or is still going starts open. */
export async function logsView(run: RunStore): Promise<Content> {
  const logs = logsOf(run);
  if (logs.length === 0) return html`<p>${noLogs(run)} The timeline has every check's exit code.</p>`;
  return Promise.all(
    logs.map(async (log) => {
      const cut = html`<p>Only its end is here. <code>sereno logs ${handleOf(run.id)}</code> prints it all.</p>`;
      return fold(htmlLine(describeLog(log)), log.check !== undefined && log.check.exitCode !== 0, [
        log.size > LONGEST_LOG && cut,
        html`<pre>${(await endOf(log)).trimEnd() || "(no output)"}</pre>`,
      ]);
    }),
  );
}

async function endOf({ path, size }: Log): Promise<string> {
  const start = Math.max(0, size - LONGEST_LOG);
  const text = await readAll(createReadStream(path, { start, end: size }));
  // Half a secret would not be recognised, so the cut is moved to the next space.
  return start > 0 ? text.replace(/^\S*\s/, "") : text;
}

export function timelineView(records: RunRecords): Html {
  const moments = timeline(records).map(
    ({ at, text }) => html`<dt>${htmlTime(at, "second")}</dt><dd>${htmlLine(text)}</dd>`,
  );
  return html`<dl class="timeline">${moments}</dl>`;
}

export function filesView(run: RunStore): Content {
  const folder = run.filesAt("");
  const files = Object.entries(readTextFolder(folder));
  return [
    html`<p>As they are now. Edit them in <code>${folder}</code>.</p>`,
    files.map(([name, text]) => fold(html`<code>${name}</code>`, files.length <= 5, html`<pre>${text}</pre>`)),
  ];
}
