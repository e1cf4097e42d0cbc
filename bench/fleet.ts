// One night on many repositories.
import { strict as assert } from "node:assert";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { makeProject } from "../test/stand-ins/project.mjs";
import { measure, mebibytes, type Sample, type Settings, seconds, table, times, verdict } from "./measure.ts";
import { inWorld, ONE_UPDATE, sereno } from "./world.ts";

export async function fleet(settings: Settings): Promise<string> {
  const [few, many] = [await night(10, settings), await night(100, settings)];
  const row = (label: string, show: (value: number) => string, of: "ms" | "mib"): string[] => {
    const growth = many[of] / few[of];
    return [label, show(few[of]), show(many[of]), "At most 10×", `${times(growth)} ${verdict(growth <= 10)}`];
  };
  return table(
    "One night on many repositories",
    ["", "10 repositories", "100 repositories", "Target", "Growth"],
    [row("Time", seconds, "ms"), row("Largest process", mebibytes, "mib")],
  );
}

/** One repository in five has an update to test and propose. The others are up to date. */
function night(count: number, settings: Settings): Promise<Sample> {
  return inWorld({ ...ONE_UPDATE, slack: true }, async (world) => {
    const current = join(world.root, "current");
    await makeProject({ dir: current, registry: world.registry.url, dependencies: { left: "1.0.1" } });
    const repos = Array.from({ length: count }, (_, index) => {
      const source = join(world.root, "code", `app-${index}`);
      cpSync(index % 5 === 0 ? world.repo : current, source, { recursive: true });
      return [`app-${index}`, { source }];
    });
    world.configure({ config: { defaults: { sandbox: "on" }, repos: Object.fromEntries(repos) } });
    const sample = await measure({ ...sereno(world, "tick", "--json"), memory: true }, settings);
    const statuses: string[] = JSON.parse(sample.stdout).map(({ status }) => status);
    const counted = ["waiting", "done"].map((wanted) => statuses.filter((status) => status === wanted).length);
    assert.deepEqual(counted, [count / 5, count - count / 5]);
    return sample;
  });
}
