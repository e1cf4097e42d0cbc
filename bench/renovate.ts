// Renovate needs Node 24, and takes longer than the other peers together.
import { strict as assert } from "node:assert";
import { execa } from "execa";
import { syntheticCatalogue } from "../test/stand-ins/registry.mjs";
import { coldOn, dryRunOn, row, SIZES } from "./find.ts";
import { compare, measure, type Settings, table } from "./measure.ts";
import { install, onRig } from "./rig.ts";

export async function renovate(settings: Settings): Promise<string> {
  const node = process.env.BENCH_NODE_24 ?? process.execPath;
  assert.match((await execa(node, ["--version"])).stdout, /^v24\./, "Set BENCH_NODE_24 to the path of a Node 24.");
  const bin = await install(["renovate@44"]);
  const rows: string[][] = [];
  for (const { deps, target, rounds } of SIZES) {
    await onRig({ catalogue: syntheticCatalogue({ packages: deps, seed: settings.seed }), deps }, async (rig) => {
      const command = rig.peer(node, `${bin}/renovate`, "--platform=local");
      const env = { ...command.env, RENOVATE_CONFIG: JSON.stringify(onLoopback(rig.url)) };
      const theirs = async () => {
        await fetch(`${rig.url}-/rig/stats`, { method: "DELETE" });
        const sample = await measure({ ...command, env, memory: true }, settings);
        const { requests } = await (await fetch(`${rig.url}-/rig/stats`)).json();
        assert(requests >= deps, `Renovate made only ${requests} requests for ${deps} dependencies.`);
        return sample;
      };
      const ours = dryRunOn(rig, settings);
      const found = await compare(
        { ours: coldOn(rig, ours), oursLater: ours, theirs: coldOn(rig, theirs), theirsLater: theirs },
        settings.rounds ?? rounds,
      );
      rows.push(row(`${deps}, cold`, found.ours, [found.theirs], target));
      rows.push(row(`${deps}, a night later`, found.oursLater, [found.theirsLater], target));
    });
  }
  return table("Against Renovate", ["Dependencies", "sereno", "Renovate", "Target", "Speed", "No more memory"], rows);
}

function onLoopback(url: string): object {
  return {
    onboarding: false,
    enabledManagers: ["npm"],
    fetchChangeLogs: "off",
    githubTokenWarn: false,
    useCloudMetadataServices: false,
    npmrc: `registry=${url}`,
    hostRules: [{ matchHost: url, allowInternal: true }],
    cacheTtlOverride: { "datasource-npm:cache-provider": 0 },
  };
}
