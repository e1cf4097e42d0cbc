import picomatch from "picomatch";

/** What decides which checks run, what runs on a developer's machine, and what agents are told. */
const PROTECTED = [
  "**/{.github,.circleci,.buildkite,.ci,.gitlab,.woodpecker,.teamcity}{,/**}",
  "**/{.gitlab-ci,.travis,.drone,.woodpecker,.cirrus,appveyor,.appveyor,azure-pipelines*,bitbucket-pipelines}.{yml,yaml}",
  "**/{Jenkinsfile*,CODEOWNERS,.coderabbit.*,.gitmodules}",
  "**/{.husky,.githooks,githooks,.hooks,.git-hooks,.lefthook}{,/**}",
  "**/{lefthook*,.lefthook*,.pre-commit-config.*,.simple-git-hooks.*,simple-git-hooks.*,.huskyrc*,pre-push,pre-commit}",
  "**/{.claude,.codex,.agents,.sereno,.cursor,.gemini,.windsurf}{,/**}",
  "**/{CLAUDE,AGENTS,GEMINI}{,.*}.md",
  "**/{.cursorrules,.windsurfrules,.mcp.json}",
];

/** Case is ignored, as it is by the file system of a Mac. */
export function protectedAmong(files: string[], more: string[] = []): string[] {
  const globs = [...PROTECTED, ...more.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`])];
  const isProtected = picomatch(globs, { dot: true, nocase: true });
  return files.filter((file) => isProtected(file));
}
