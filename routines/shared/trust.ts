import { BadInput, type GitHubReader, isBot, isSameName, type QueueLook, type Remark } from "../../src/index.ts";

/** It can speak on a pull request only where an admin has installed it. */
export const CODERABBIT = "coderabbitai[bot]";

export function gitHubOf({ github, repo }: Pick<QueueLook, "github" | "repo">): GitHubReader {
  if (github) return github;
  throw new BadInput(
    `This routine needs GitHub, and ${repo.name} has no remote there, or there is no token.`,
    "Put GITHUB_TOKEN in secrets.env, and set `github:` in sereno.yaml if the remote does not name it.",
    { code: "github-auth" },
  );
}

export function isAmong(name: string, names: string[]): boolean {
  return names.some((other) => isSameName(name, other));
}

/** Anyone can write on a public repository, and an agent does as it reads. */
export async function isTrusted(github: GitHubReader, reviewers: string[], login: string): Promise<boolean> {
  return isAmong(login, reviewers) || (await github.isCollaborator(login));
}

/** What trusted people have said of a pull request. With no `reviewers` named, CodeRabbit is one. */
export async function feedbackOn(github: GitHubReader, pull: number, reviewers = [CODERABBIT]): Promise<Remark[]> {
  // Anyone can chat with a bot, and so put words in its mouth. Its reviews are its own.
  const isChat = ({ author, isOwn, kind, id, thread }: Remark): boolean =>
    isBot(author) && !isOwn && kind !== "review" && thread !== id;
  const remarks = (await github.feedback(pull)).filter((remark) => !isChat(remark));
  return trustedOnly(github, reviewers, remarks);
}

export async function trustedOnly(github: GitHubReader, reviewers: string[], remarks: Remark[]): Promise<Remark[]> {
  const kept: Remark[] = [];
  for (const remark of remarks) if (await isTrusted(github, reviewers, remark.author)) kept.push(remark);
  return kept;
}
