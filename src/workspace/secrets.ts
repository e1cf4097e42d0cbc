import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { holdsKnownSecret, scrub } from "../base/scrub.ts";
import { printable, shortCommit } from "../base/text.ts";
import type { Clone } from "./clone.ts";
import { git, gitBytes } from "./git.ts";
import { MAX_FILE_BYTES, tooLarge } from "./snapshot.ts";

/** The rule left out is the one that obeys `secretlint-disable`, which the scanned text could use to hide. */
const config = {
  rules: rules.filter(({ meta }) => !meta.id.endsWith("filter-comments")).map((rule) => ({ id: rule.meta.id, rule })),
};

interface Addition {
  file: string;
  lines: string[];
  /** Where each of `lines` is in the file. */
  numbers: number[];
}

/** One line per finding in what the commits add, naming file, line and rule but never the secret. */
export async function scanForSecrets(clone: Clone, from: string, to: string): Promise<string[]> {
  await clone.need(from, to);
  // Commit by commit, since a push also publishes what a later commit takes out again.
  const flags = ["--format=", "--patch", "--unified=0", "--text", "--no-prefix", "--diff-merges=combined"];
  const commits = (await git(clone.gitDir, ["rev-list", `${from}..${to}`])).split("\n").filter(Boolean);
  const findings = new Set<string>();
  for (const commit of commits) {
    const patch = await gitBytes(clone.gitDir, ["show", ...flags, commit], { maxBytes: MAX_FILE_BYTES });
    if (patch.length > MAX_FILE_BYTES) throw tooLarge(`The change in commit ${shortCommit(commit)}`);
    // Without its zero bytes, UTF-16 text is scanned too.
    for (const addition of additions(patch.toString().replaceAll("\0", ""))) {
      for (const finding of await scan(addition)) findings.add(finding);
    }
  }
  return [...findings];
}

/** A merge's patch has a column for each parent, and adds only the lines that are new to them all. */
function additions(patch: string): Addition[] {
  return patch.split(/(?:^|\n)diff --/).flatMap((section) => {
    const [header = "", ...hunks] = section.split(/\n@@+ (?:-\S+ )+\+/);
    const added = header.startsWith("combined") ? "++" : "+";
    const addition: Addition = { file: /^\+\+\+ "?(.*?)"?\t?$/m.exec(header)?.[1] ?? "", lines: [], numbers: [] };
    for (const hunk of hunks) {
      const first = Number.parseInt(hunk, 10);
      const lines = hunk
        .split("\n")
        .slice(1)
        .filter((line) => !/[-\\]/.test(line.slice(0, added.length)));
      for (const [index, line] of lines.entries()) {
        if (!line.startsWith(added)) continue;
        addition.lines.push(line.slice(added.length));
        addition.numbers.push(first + index);
      }
    }
    return addition.lines.length > 0 ? [addition] : [];
  });
}

async function scan({ file, lines, numbers }: Addition): Promise<string[]> {
  const content = lines.join("\n");
  const { messages } = await lintSource({
    source: { filePath: file, content, contentType: "text", ext: /\.[^./]+$/.exec(file)?.[0] ?? "" },
    options: { config, maskSecrets: true, noPhysicFilePath: true },
  });
  const found = new Map(
    messages.map(({ loc, ruleId }) => [loc.start.line - 1, ruleId.replace("@secretlint/secretlint-rule-", "")]),
  );
  if (holdsKnownSecret(content)) {
    for (const [index, line] of lines.entries())
      if (!found.has(index) && holdsKnownSecret(line)) found.set(index, "a known secret or token");
  }
  return [...found]
    .sort(([a], [b]) => a - b)
    .map(([index, rule]) => `${scrub(printable(file))}:${numbers[index]}: ${rule}`);
}
