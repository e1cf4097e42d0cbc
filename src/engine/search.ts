import { MEBIBYTE } from "../base/files.ts";
import { gitProblem, tryGit } from "../workspace/git.ts";

const NO_MATCH = 1;

/** The lines of a commit's text files that hold `text`, as far as one mebibyte of them. */
export async function linesWith(gitDir: string, commit: string, text: string): Promise<string[]> {
  const args = ["grep", "-I", "-h", "--fixed-strings", "-e", text, commit, "--"];
  const { ok, exitCode, stdout, stderr } = await tryGit(gitDir, args, { maxBytes: MEBIBYTE });
  if (!ok && exitCode !== NO_MATCH) throw gitProblem("git grep", stderr);
  return stdout.toString().split("\n").filter(Boolean);
}
