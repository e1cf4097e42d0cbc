import { clip, type Diff, type Line, protectedKindOf } from "../../src/index.ts";
import type { Review } from "./brief.ts";

export const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e)\/|[._-](test|spec)\.[^/]+$|(^|\/)(test_[^/]+|test\.[^/]+)$/;

/** Besides the protected paths, files that decide what a passing check means. The first that matches counts. */
const SENSITIVE: [what: string, pattern: RegExp][] = [
  [
    "the checks' own settings",
    /(^|\/)(package\.json|\.npmrc|Makefile|justfile|pyproject\.toml|tox\.ini|pytest\.ini|setup\.cfg|conftest\.py|biome\.jsonc?|tsconfig[^/]*\.json|\.(eslint|prettier|mocha)[^/]*|(eslint|prettier|vitest|vite|jest|playwright)\.config\.[^/]+)$/,
  ],
  ["tests", TEST_FILE],
];

/** `checks` are the repository's own commands: a script that one of them names is part of it. */
export function editRisks(files: Diff["files"], checks: string[]): Line[] {
  const words = new Set(
    checks.flatMap((command) => command.split(/[\s"';&|]+/).map((word) => word.replace(/^\.\//, ""))),
  );
  const kindOf = (path: string): string | undefined =>
    protectedKindOf(path) ??
    SENSITIVE.find(([, pattern]) => pattern.test(path))?.[0] ??
    (words.has(path) ? "files that a check names" : undefined);
  const kinds = new Set(files.flatMap(({ path }) => kindOf(path) ?? []));
  return [...kinds].map((kind) => {
    const touched = files.filter(({ path }) => kindOf(path) === kind).map(({ path, status }) => `${path} (${status})`);
    return [{ strong: `It changes ${kind}:` }, ` ${clip(touched.join(", "), 600)}.`];
  });
}

export function otherRisks({
  review,
  risky,
}: {
  review: Pick<Review, "approved" | "findings"> | undefined;
  risky: boolean;
}): Line[] {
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
