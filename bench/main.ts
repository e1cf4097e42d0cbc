// npm run bench -- [SECTION...] [--seed N] [--rounds N] [--cpu]. docs/figures.md gives the method.
import { randomInt } from "node:crypto";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import type { Settings } from "./measure.ts";

type Section = (settings: Settings) => Promise<string>;

const USUAL: Record<string, Section> = {
  home: async (settings) => (await import("./home.ts")).home(settings),
  click: async (settings) => (await import("./serve.ts")).click(settings),
  find: async (settings) => (await import("./find.ts")).find(settings),
  tested: async (settings) => (await import("./tested.ts")).tested(settings),
  agent: async () => (await import("./agent.ts")).agent(),
  fleet: async (settings) => (await import("./fleet.ts")).fleet(settings),
};

/** Slow ones, which run only when they are named. */
const APART: Record<string, Section> = {
  work: async (settings) => (await import("./work.ts")).work(settings),
  serve: async (settings) => (await import("./serve.ts")).serve(settings),
  renovate: async (settings) => (await import("./renovate.ts")).renovate(settings),
  manifests: async () => (await import("./real-manifests.ts")).realManifests(),
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string" }, rounds: { type: "string" }, cpu: { type: "boolean", default: false } },
});
const settings: Settings = {
  seed: values.seed ? Number(values.seed) : randomInt(2, 1_000_000),
  rounds: values.rounds ? Number(values.rounds) : undefined,
  cpu: values.cpu,
};
const sections = new Map(Object.entries({ ...USUAL, ...APART }));
const names = positionals.length > 0 ? positionals : Object.keys(USUAL);
if (!names.every((name) => sections.has(name))) {
  console.error(`The sections are: ${[...sections.keys()].join(", ")}.`);
  process.exit(2);
}

const clock = settings.cpu ? "processor time" : "wall-clock time";
console.log(`Seed ${settings.seed}, ${clock}, Node ${process.versions.node}, ${cpus().length} cores.\n`);
for (const name of names) {
  const start = performance.now();
  try {
    console.log(await sections.get(name)?.(settings));
  } catch (error) {
    console.error(`The section ${name} failed:`, error);
    process.exitCode = 1;
  }
  console.error(`(${name} took ${Math.round((performance.now() - start) / 1000)} s)\n`);
}
