import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { scrub } from "../base/scrub.ts";
import { printable } from "../base/text.ts";
import type { Clone } from "./clone.ts";
import { git } from "./git.ts";

/** The rule left out is the one that obeys `secretlint-disable`, which the scanned text could use to hide. */
const config = {
  rules: rules.filter(({ meta }) => meta.type === "scanner").map((rule) => ({ id: rule.meta.id, rule })),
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
  const flags = ["--format=", "--patch", "--unified=0", "--text", "--no-prefix", "--first-parent"];
  const commits = (await git(clone.gitDir, ["rev-list", `${from}..${to}`])).split("\n").filter(Boolean);
  const findings = new Set<string>();
  for (const commit of commits) {
    for (const addition of additions(await git(clone.gitDir, ["show", ...flags, commit]))) {
      for (const finding of await scan(addition)) findings.add(finding);
    }
  }
  return [...findings];
}

function additions(patch: string): Addition[] {
  return patch.split(/^diff --git /m).flatMap((section) => {
    const [header = "", ...hunks] = section.split(/\n@@ -\S+ \+/);
    const addition: Addition = { file: /^\+\+\+ "?(.*?)"?\t?$/m.exec(header)?.[1] ?? "", lines: [], numbers: [] };
    for (const hunk of hunks) {
      let number = Number.parseInt(hunk, 10);
      for (const line of hunk.split("\n").filter((text) => text.startsWith("+"))) {
        addition.lines.push(line.slice(1));
        addition.numbers.push(number++);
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
      if (holdsKnownSecret(line)) found.set(index, "one of sereno's own secrets");
  }
  return [...found]
    .sort(([a], [b]) => a - b)
    .map(([index, rule]) => `${scrub(printable(file))}:${numbers[index]}: ${rule}`);
}

/** Without its at signs, no text looks like the password in a URL, which `scrub` also masks. */
function holdsKnownSecret(text: string): boolean {
  const plain = text.replaceAll("@", " ");
  return scrub(plain) !== plain;
}
