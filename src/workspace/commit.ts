import { digest } from "../base/digest.ts";
import { Problem } from "../base/problem.ts";
import { MINUTE } from "../base/time.ts";
import type { Repo } from "../config/schema.ts";
import type { Clone } from "./clone.ts";
import { git, gitProblem, items, tryGit } from "./git.ts";
import type { Settings } from "./local-repo.ts";
import type { Change } from "./types.ts";

export interface Draft {
  tree: string;
  parents: string[];
  message: string;
}

/** The routine's message under the owner's subject, in which `{message}` stands for the routine's. */
export function commitMessage(message: string, template: string | undefined): string {
  const [subject = "", ...body] = message.trim().split("\n");
  return [template?.replaceAll("{message}", () => subject) ?? subject, ...body].join("\n");
}

/** Commits a draft. A draft that was committed before, on any night, gives that same commit. */
export async function commitDraft(clone: Clone, repo: Repo, draft: Draft): Promise<string> {
  const settings = await clone.settings();
  const { name, email } = author(repo, settings);
  const sign = repo.commit?.sign ?? /^(true|yes|on|1)$/i.test(settings.get("commit.gpgsign") ?? "");
  const key = digest({ draft, name, email, signer: sign && (settings.get("user.signingkey") ?? true) });
  let commit = await clone.objects.kept(key);
  if (!commit) {
    const parents = draft.parents.flatMap((parent) => ["-p", parent]);
    const made = await tryGit(clone.gitDir, ["commit-tree", ...(sign ? ["-S"] : []), ...parents, draft.tree], {
      input: `${draft.message}\n`,
      config: settings.matching(/^(gpg\.|user\.signingkey$)/),
      env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email },
      timeoutMs: MINUTE,
    });
    if (!made.ok) throw sign ? cannotSign(made.stderr) : gitProblem("git commit-tree", made.stderr);
    commit = made.stdout.toString().trim();
  }
  await clone.objects.keep(commit, key);
  return commit;
}

function author(repo: Repo, settings: Settings): { name: string; email: string } {
  const [, name, email] = /^(.+) <(.+)>$/.exec(repo.commit?.author ?? "") ?? [];
  return {
    name: name ?? (process.env.GIT_AUTHOR_NAME || settings.get("user.name") || "sereno"),
    email: email ?? (process.env.GIT_AUTHOR_EMAIL || settings.get("user.email") || "sereno@localhost"),
  };
}

function cannotSign(output: string): Problem {
  const remedy = "Make the signing key usable without a prompt, or set `commit: { sign: false }` for this repository.";
  return new Problem(`The commit could not be signed: ${output.trim() || "no answer in a minute"}`, remedy, {
    code: "git-sign",
  });
}

export async function diffStat(
  gitDir: string,
  from: string,
  to: string,
): Promise<Pick<Change, "files" | "added" | "removed">> {
  const rows = items(await git(gitDir, ["diff-tree", "-r", "-z", "--numstat", from, to])).map((row) => row.split("\t"));
  // A binary file has "-" for its counts.
  const sum = (column: number): number => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
  return { files: rows.map((row) => row.slice(2).join("\t")), added: sum(0), removed: sum(1) };
}

/** The files in which a merge of sereno's has left its markers since `from`. They name the merged commit. */
export async function filesWithMarkers(gitDir: string, from: string, to: string): Promise<string[]> {
  return items(
    await git(gitDir, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", "-G^>{7} [0-9a-f]{40}", from, to]),
  );
}
