// Five tested updates, against `ncu --doctor` and against the least that npm itself needs.
import { strict as assert } from "node:assert";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { plural } from "../src/base/text.ts";
import { syntheticCatalogue } from "../test/stand-ins/registry.mjs";
import { compare, measure, type Sample, type Settings, seconds, table, times, verdict } from "./measure.ts";
import { onRig, type Rig } from "./rig.ts";
import { sereno } from "./world.ts";

const UPDATES = 5;

interface Scenario {
  label: string;
  /** A line for the project's test. */
  fault: string;
  kept: number;
  rounds: number;
  target?: number;
}

export function tested(settings: Settings): Promise<string> {
  const catalogue = withNothingToSkip(settings.seed);
  const latest = Object.entries(catalogue)
    .slice(0, UPDATES)
    .map(([name, { distTags }]) => ({ name, version: distTags.latest }));
  const has = (index: number): string =>
    `read('node_modules/${latest[index]?.name}/package.json').version === '${latest[index]?.version}'`;
  const scenarios: Scenario[] = [
    { label: "All pass", fault: "", kept: 5, rounds: 3, target: 1.7 },
    {
      label: "One breaks",
      fault: `if (${has(4)}) faults.push('${latest[4]?.name} broke');`,
      kept: 4,
      rounds: 1,
      target: 2,
    },
    {
      label: "Two fail only together",
      fault: `if (${has(1)} && ${has(3)}) faults.push('broken');`,
      kept: 4,
      rounds: 1,
    },
  ];

  return onRig({ catalogue, deps: 100, outdated: UPDATES }, async (rig) => {
    rig.configure({ repo: { source: rig.project, sandbox: "on", routines: { review: { osv: "off", majors: true } } } });
    const test = readFileSync(join(rig.project, "test.mjs"), "utf8");
    const pins = latest.map(({ name, version }) => `${name}@${version}`).join(" ");
    const bare = async (): Promise<Sample> => {
      const line = `npm install --package-lock-only --ignore-scripts ${pins} && npm ci --ignore-scripts && npm test`;
      await reset(rig, "rm -rf node_modules");
      return measure(rig.peer("sh", "-c", line), settings);
    };
    // Both start with the packages in their caches, as on any night but the first.
    await Promise.all([review(rig, settings), bare()]);
    const { floor } = await compare({ floor: bare }, settings.rounds ?? 3);

    const rows: string[][] = [];
    for (const { label, fault, kept, rounds, target } of scenarios) {
      await reset(rig, "true");
      // Where no speed is at stake, the test does not take its two seconds.
      await rig.commit({ "test.mjs": test.replace(/await sleep.*/, target ? `${fault}\n$&` : fault) }, rig.project);
      const { ours, ncu } = await compare(
        { ours: () => review(rig, settings), ncu: () => doctor(rig, settings) },
        settings.rounds ?? rounds,
      );
      const { report, checks, proposals } = JSON.parse(ours.stdout);
      assert.equal(report.data.updates.length, kept);
      assert.equal(checks.findLast(({ commit }) => commit === proposals[0].effect.commit).exitCode, 0);
      const isGreen = (await measure({ ...rig.peer("npm", "test"), exitCodes: [0, 1] }, settings)).stdout.endsWith(
        "ok",
      );
      const speed = ncu.ms / ours.ms;
      rows.push([
        label,
        `${seconds(ours.ms)}, ${plural(checks.length, "test run")}, passing`,
        `${seconds(ncu.ms)}, ${ncu.stdout} test runs, ${isGreen ? "passing" : "failing"}`,
        target ? `${seconds(checks.length * floor.ms)}, ${times(ncu.ms / (checks.length * floor.ms))}` : "",
        target ? `${target}× as fast` : "The pair is caught",
        target ? `${times(speed)} ${verdict(speed >= target)}` : verdict(report.data.updates.length < UPDATES),
      ]);
    }
    const head = ["Case", "sereno, sandbox on", "`ncu --doctor`", "Bare npm, as many runs", "Target", "Result"];
    return table("Five tested updates", head, rows);
  });
}

/** So that both tools try the same five versions. */
function withNothingToSkip(seed: number) {
  const catalogue = syntheticCatalogue({ packages: 100, seed, now: Date.now() - 7 * 86_400_000 });
  for (const entry of Object.values(catalogue)) {
    entry.advisories = [];
    for (const spec of Object.values(entry.versions))
      Object.assign(spec, { deprecated: undefined, engines: undefined });
  }
  return catalogue;
}

/** Earlier runs are forgotten, or what broke would be held. The private clone and the caches stay. */
function review(rig: Rig, settings: Settings): Promise<Sample> {
  const state = join(rig.home, "state");
  const series = pathsIn(join(state, "repos")).map((repo) => join(repo, "series"));
  for (const path of [...["runs", "runs.index", "open"].map((name) => join(state, name)), ...series])
    rmSync(path, { recursive: true, force: true });
  return measure(sereno(rig, "run", "review", "app", "--json"), settings);
}

function pathsIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** Its `stdout` is the number of test runs. */
async function doctor(rig: Rig, settings: Settings): Promise<Sample> {
  await reset(rig, "npm ci");
  const log = join(rig.root, "tests.log");
  writeFileSync(log, "");
  const command = rig.peer("ncu", "--doctor", "-u", "--registry", rig.url);
  const sample = await measure({ ...command, env: { ...command.env, RIG_TEST_LOG: log } }, settings);
  return { ...sample, stdout: String(readFileSync(log, "utf8").split("\n").length - 1) };
}

async function reset({ peer }: Rig, then: string): Promise<void> {
  const { cwd, env } = peer();
  await execa("sh", ["-c", `git checkout --quiet . && ${then}`], { cwd, env, extendEnv: false });
}
