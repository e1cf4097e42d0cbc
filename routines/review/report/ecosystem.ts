import { posix } from "node:path";
import type { Block, Look, Report } from "../../../src/index.ts";
import type { Memory, ReviewData } from "../data.ts";
import { tell } from "../nights/memory.ts";

/** A file that marks an ecosystem, its name, and a command that updates it. */
const ECOSYSTEMS: [string, string, string][] = [
  ["uv.lock", "Python", "uv lock --upgrade"],
  ["poetry.lock", "Python", "poetry update --lock"],
  ["pyproject.toml", "Python", "uv lock --upgrade"],
  ["requirements.txt", "Python", "pip-compile --upgrade"],
  ["go.mod", "Go", "go get -u ./... && go mod tidy"],
  ["Cargo.toml", "Rust", "cargo update"],
  ["Gemfile", "Ruby", "bundle update"],
  ["composer.json", "PHP", "composer update"],
  ["pom.xml", "Maven", "mvn versions:use-latest-releases"],
  ["mix.exs", "Elixir", "mix deps.update --all"],
  ["pubspec.yaml", "Dart", "dart pub upgrade"],
  ["Package.swift", "Swift", "swift package update"],
];

/** The report for a repository with no npm dependencies. The owner is told once. */
export async function otherEcosystem(look: Look, before: Memory, hasManifest: boolean): Promise<Report<ReviewData>> {
  const files = await look.snapshot.list();
  const found = ECOSYSTEMS.find(([file]) => files.includes(posix.join(look.repo.folder ?? "", file)));
  const { memory, isNews } = tell(before, hasManifest && !found ? [] : [`ecosystem ${found?.[1] ?? "unknown"}`]);
  const data: ReviewData = { updates: [], skipped: [], advisories: [], memory };
  if (hasManifest && !found) return { summary: "Nothing to review: package.json lists no dependencies", data };

  const nested = files.find((file) => /(^|\/)package\.json$/.test(file) && !file.includes("node_modules/"));
  const blocks: Block[] = [
    {
      type: "text",
      text: [
        "The review reads npm, pnpm, Yarn and Bun projects. For others, use the ",
        { code: "command" },
        " routine.",
      ],
    },
    {
      type: "code",
      title: "In sereno.yaml, under this repository",
      text: `routines:\n  command: { command: ${JSON.stringify(found?.[2] ?? "YOUR UPDATE COMMAND")} }`,
    },
  ];
  if (nested && !hasManifest) {
    blocks.push({
      type: "text",
      text: [`To review ${nested} instead, set `, { code: `folder: ${posix.dirname(nested)}` }, "."],
    });
  }
  return {
    summary: found ? `Not reviewed: this is a ${found[1]} project` : "Not reviewed: there is no package.json",
    blocks,
    unknown: ["Its updates and advisories: nothing was looked up."],
    data,
    notify: isNews,
  };
}
