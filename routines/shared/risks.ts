import { clip, type Diff, type Line } from "../../src/index.ts";
import type { Built } from "./brief.ts";

/** Files that decide what a passing check means, or how later agents behave. The first that matches counts. */
const SENSITIVE: [what: string, pattern: RegExp][] = [
  [
    "CI config or hooks",
    /^(\.github\/|\.circleci\/|\.buildkite\/|\.ci\/|\.husky\/|\.githooks\/)|(^|\/)(\.gitlab-ci\.yml|\.travis\.yml|Jenkinsfile|azure-pipelines\.yml|\.?lefthook\.ya?ml|\.pre-commit-config\.yaml)$/,
  ],
  ["agent rules", /(^|\/)((CLAUDE|AGENTS)\.md$|\.mcp\.json$|\.(claude|codex|agents|sereno)\/)/],
  [
    "the checks' own settings",
    /(^|\/)(package\.json|\.npmrc|Makefile|justfile|pyproject\.toml|tox\.ini|pytest\.ini|setup\.cfg|conftest\.py|biome\.jsonc?|tsconfig[^/]*\.json|\.(eslint|prettier|mocha)[^/]*|(eslint|prettier|vitest|vite|jest|playwright)\.config\.[^/]+)$/,
  ],
  [
    "tests",
    /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e)\/|[._-](test|spec)\.[^/]+$|(^|\/)(test_[^/]+|test\.[^/]+)$/,
  ],
];

/** `checks` are the repository's own commands: a script that one of them names is part of it. */
export function editRisks(files: Diff["files"], checks: string[]): Line[] {
  const words = new Set(
    checks.flatMap((command) => command.split(/[\s"';&|]+/).map((word) => word.replace(/^\.\//, ""))),
  );
  const kindOf = (path: string): string | undefined =>
    SENSITIVE.find(([, pattern]) => pattern.test(path))?.[0] ??
    (words.has(path) ? "files that a check names" : undefined);
  const kinds = new Set(files.flatMap(({ path }) => kindOf(path) ?? []));
  return [...kinds].map((kind) => {
    const touched = files.filter(({ path }) => kindOf(path) === kind).map(({ path, status }) => `${path} (${status})`);
    return [{ strong: `It changes ${kind}:` }, ` ${clip(touched.join(", "), 600)}.`];
  });
}

export function otherRisks({ review, risky }: Pick<Built, "review" | "risky">): Line[] {
  const findings = (review?.findings ?? []).map(
    (finding): Line => [
      { strong: review?.approved ? "The reviewer notes:" : "The reviewer objects:" },
      ` ${clip(finding, 600)}`,
    ],
  );
  return [
    ...(risky ? ["The router judged that this work could change production, move money or lose data."] : []),
    ...findings,
    "An agent wrote this change: read the diff.",
  ];
}
