// Finding updates and advisories, against the peers.
import { strict as assert } from "node:assert";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { syntheticCatalogue } from "../test/stand-ins/registry.mjs";
import { compare, measure, mebibytes, type Sample, type Settings, seconds, table, times, verdict } from "./measure.ts";
import { onRig, type Rig } from "./rig.ts";
import { sereno } from "./world.ts";

export const SIZES = [
  { deps: 100, target: 2, rounds: 5 },
  { deps: 1000, target: 3, rounds: 2 },
];

const HEAD = ["sereno", "ncu", "taze", "npm outdated + audit", "Target", "Speed", "No more memory"];

export async function find(settings: Settings): Promise<string> {
  const rows: string[][] = [];
  for (const { deps, target, rounds } of SIZES) {
    const catalogue = syntheticCatalogue({ packages: deps, seed: settings.seed });
    await onRig({ catalogue, deps }, async (rig) => {
      const found = await race(rig, settings, settings.rounds ?? rounds);
      const { updates, skipped, unknown } = JSON.parse(found.ours.stdout);
      const seen = new Set([...updates, ...skipped].map(({ name }) => name));
      const missed = Object.keys(JSON.parse(found.ncu.stdout)).filter((name) => !seen.has(name));
      assert.deepEqual({ unknown, missed }, { unknown: [], missed: [] });
      // The caches of ncu and taze last minutes, so a night later they are cold again.
      rows.push(row(`${deps}, cold`, found.ours, [found.ncu, found.taze, found.npm], target));
      rows.push(row(`${deps}, a night later`, found.oursLater, [found.ncu, found.taze, found.npmLater], target));
    });
  }
  return table("Finding updates and advisories", ["Dependencies", ...HEAD], rows);
}

async function race(rig: Rig, settings: Settings, rounds: number) {
  const dryRun = dryRunOn(rig, settings);
  const peer = (line: string) => () =>
    measure({ ...rig.peer("sh", "-c", line), exitCodes: [0, 1], memory: true }, settings);
  const npm = peer("npm outdated --json; npm audit --json");
  await dryRun();
  return compare(
    {
      ours: coldOn(rig, dryRun),
      oursLater: dryRun,
      ncu: coldOn(rig, peer(`ncu --registry ${rig.url} --jsonUpgraded --cache --cacheFile "$TMPDIR/ncu.json"`)),
      taze: coldOn(rig, peer("taze major --json --no-github-actions --no-node-version")),
      npm: coldOn(rig, npm),
      npmLater: npm,
    },
    rounds,
  );
}

export function dryRunOn(rig: Rig, settings: Settings): () => Promise<Sample> {
  rig.configure({ repo: { source: rig.project, routines: { review: { osv: "off" } } } });
  return () => measure({ ...sereno(rig, "run", "review", "app", "--dry-run", "--json"), memory: true }, settings);
}

export function coldOn(rig: Rig, take: () => Promise<Sample>): () => Promise<Sample> {
  return () => {
    for (const folder of [rig.caches, join(rig.home, "state")]) rmSync(folder, { recursive: true, force: true });
    mkdirSync(rig.caches);
    return take();
  };
}

export function row(label: string, ours: Sample, peers: Sample[], target: number): string[] {
  const speed = Math.min(...peers.map(({ ms }) => ms)) / ours.ms;
  return [
    label,
    ...[ours, ...peers].map(({ ms, mib }) => `${seconds(ms)}, ${mebibytes(mib)}`),
    `${target}× the fastest`,
    `${times(speed)} ${verdict(speed >= target)}`,
    verdict(peers.every(({ mib }) => ours.mib <= mib)),
  ];
}
