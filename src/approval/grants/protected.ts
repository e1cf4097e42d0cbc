// What decides which checks run, what runs on a developer's machine, and what agents are told.
import { posix } from "node:path";
import picomatch from "picomatch";

const PROTECTED = {
  "CI config or hooks": [
    "**/{.github,.circleci,.buildkite,.ci,.gitlab,.woodpecker,.teamcity}{,/**}",
    "**/{.gitlab-ci,.travis,.drone,.woodpecker,.cirrus,appveyor,.appveyor,azure-pipelines*,bitbucket-pipelines}.{yml,yaml}",
    "**/{Jenkinsfile*,CODEOWNERS,.coderabbit.*,.gitmodules}",
    "**/{.husky,.githooks,githooks,.hooks,.git-hooks,.lefthook}{,/**}",
    "**/{lefthook*,.lefthook*,.pre-commit-config.*,.simple-git-hooks.*,simple-git-hooks.*,.huskyrc*,pre-push,pre-commit}",
  ],
  "agent rules": [
    "**/{.claude,.codex,.agents,.sereno,.cursor,.gemini,.windsurf}{,/**}",
    "**/{CLAUDE,AGENTS,GEMINI}{,.*}.md",
    "**/{.cursorrules,.windsurfrules,.mcp.json}",
  ],
};
/** Case is ignored, as it is by the file system of a Mac. */
const MATCHING = { dot: true, nocase: true };
/** No file system follows more. */
const MOST_HOPS = 40;

export interface Link {
  path: string;
  target: string;
}

let kinds: [string, (path: string) => boolean][] | undefined;

/** Such as "agent rules". Undefined for a path that is protected in no repository by default. */
export function protectedKindOf(path: string): string | undefined {
  kinds ??= Object.entries(PROTECTED).map(([kind, globs]) => [kind, picomatch(globs, MATCHING)]);
  return kinds.find(([, matches]) => matches(path))?.[0];
}

/** What a protected link leads to is protected too, and so is each link on the way. */
export function protectedAmong(
  files: string[],
  more: string[] = [],
  links: Link[] = [],
  imported: string[] = [],
): string[] {
  const isOwn = picomatch(
    more.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]),
    MATCHING,
  );
  const isListed = (path: string): boolean => protectedKindOf(path) !== undefined || isOwn(path);
  const reached = new Set([...imported, ...links.map(({ path }) => path).filter(isListed)]);
  const ways = new Set<string>();
  for (let hop = 0, known = 0; hop < MOST_HOPS && reached.size > known; hop++) {
    known = reached.size;
    for (const place of [...reached]) {
      for (const { path, target } of links) {
        const leadsTo = posix.join(path, "..", target, ".");
        if (isWithin(path, place)) reached.add(leadsTo);
        else if (isWithin(place, path) && ways.add(path)) reached.add(posix.join(leadsTo, place.slice(path.length)));
      }
    }
  }
  return files.filter(
    (file) => isListed(file) || ways.has(file) || [...reached].some((place) => isWithin(file, place)),
  );
}

function isWithin(path: string, place: string): boolean {
  return place === "." || `${path}/`.toLowerCase().startsWith(`${place}/`.toLowerCase());
}
