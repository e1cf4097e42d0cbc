// What an issue waits for: GitHub's dependencies, and "Blocked by" in its text.
import { type GitHubReader, type Issue, isSameName } from "../../src/index.ts";

const BOX = String.raw`\[[ x]\]`;
const URL = String.raw`https?://([\w.:-]+/[\w-]+/[\w.-]+)/(?:issues|pull)/(\d+)(?:[/?#][\w/?#=&%-]*)?`;
const LINK = new RegExp(String.raw`\[[^\]\n]{2,300}\]\(${URL}\)|<?${URL}>?`, "gi");
/** `#1`, `owner/name#1`, or with a host before that. */
const REFERENCE = String.raw`(?:(?:[\w.:-]{1,253}/)?\w[\w-]{0,38}/[\w.-]{1,100})?#\d+\b`;
/** What may follow one: the rest of its line if a list goes on below, or else words in brackets. */
const REMARK = String.raw`[^\n]{0,300}(?=\n\s*[-*] (?:${BOX} )?${REFERENCE})| *\([^()\n]{0,300}\)`;
const BLOCKED_BY = new RegExp(
  String.raw`\bblocked[ -]by\b[:*_\s-]*(?:${BOX} )?((?:${REFERENCE}(?:${REMARK})?(?:[\s,&*-]|and\b|${BOX})*)+)`,
  "gi",
);

/** "Blocked by #1, owner/name#2 and a link", on one line or as a list under it. Each is named as GitHub would. */
export function blockersNamedIn({ body, url }: Pick<Issue, "body" | "url">): string[] {
  const named = [...withoutLinks(body).matchAll(BLOCKED_BY)].flatMap(
    ([, list = ""]) => list.match(new RegExp(REFERENCE, "g")) ?? [],
  );
  return [...new Set(named.map((reference) => shortened(reference, url)))];
}

function withoutLinks(text: string): string {
  return text.replace(LINK, (_, place, number, barePlace, bare) => `${place ?? barePlace}#${number ?? bare}`);
}

/** Without the host and the repository, as far as they are those of the issue at `url`. */
function shortened(reference: string, url: string): string {
  const [place = "", number] = reference.replace(/^www\./i, "").split("#");
  const [host = "", ...own] = withoutLinks(url).replace(/#.*/, "").split("/");
  const [first = "", ...rest] = place.split("/");
  const repository = rest.length === 2 && isSameName(first, host) ? rest.join("/") : place;
  return `${isSameName(repository, own.join("/")) ? "" : repository}#${number}`;
}

/** Says what blocks an issue. `listed` saves asking for those; without `explain`, GitHub's own count is enough. */
export function blockageAmong(
  github: GitHubReader,
  listed: Issue[],
  explain: boolean,
): (issue: Issue) => Promise<string | undefined> {
  const known = new Map<string, Issue | undefined>(listed.map((issue) => [`#${issue.number}`, issue]));

  async function find(reference: string): Promise<Issue | undefined> {
    const [repository = "", number] = reference.split("#");
    const isElsewhere = repository.split("/").length > 2;
    if (!known.has(reference) && !isElsewhere)
      known.set(reference, await github.issue(Number(number), repository || undefined));
    return known.get(reference);
  }

  return async (issue) => {
    const { number, url, openBlockers } = issue;
    if (openBlockers && !explain) return "blocked";
    const linked = openBlockers === 0 ? [] : await github.blockersOf(number);
    const open = linked.filter(({ isOpen }) => isOpen).map((blocker) => shortened(withoutLinks(blocker.url), url));
    for (const reference of blockersNamedIn(issue).filter((named) => named !== `#${number}`)) {
      const blocker = await find(reference);
      if (blocker?.isOpen !== false) open.push(blocker ? reference : `${reference}, which cannot be found`);
    }
    if (open.length > 0) return `blocked by ${[...new Set(open)].join(", ")}`;
    return openBlockers ? "blocked by an issue that the token cannot see" : undefined;
  };
}
