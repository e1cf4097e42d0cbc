import { posix } from "node:path";
import { table } from "../data.ts";
import { withEntries } from "../json.ts";
import type { Job, Manager } from "../manager.ts";
import { MANIFEST, overridesIn, workspacePatterns } from "../manifest.ts";
import { parseNpmLock } from "./npm-lock.ts";

export const manager: Manager = {
  command: "npm",
  lockfile: "package-lock.json",
  program: async ({ version }) => (version ? { package: "npm", fits: "*" } : undefined),
  declarations: async ({ root }) => ({
    workspaces: workspacePatterns(root),
    places: overridesIn(root.data.overrides, MANIFEST, ["overrides"]),
  }),
  parseLock: parseNpmLock,
  env: () => ({
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_fetch_retries: "1",
    npm_config_fetch_retry_mintimeout: "500",
    npm_config_fetch_retry_maxtimeout: "500",
    npm_config_fetch_timeout: "45000",
  }),
  download: ({ lockfile }) => ({ argv: ["npm", lockfile ? "ci" : "install", "--ignore-scripts"] }),
  build(_layout, { inDependencies, own }) {
    const names = own.find(({ manifest }) => manifest.dir === "")?.names ?? [];
    const inWorkspaces = own.some(({ manifest }) => manifest.dir !== "");
    const rebuild = inDependencies || inWorkspaces ? [["npm", "rebuild"]] : [];
    // With --ignore-scripts, `run` leaves out a script's pre and post, which are listed themselves.
    const scripts = names.map((name) => ["npm", "run", name, "--if-present", "--ignore-scripts"]);
    return { commands: [...rebuild, ...scripts].map((argv) => ({ argv })) };
  },
  move,
};

async function move(job: Job): Promise<void> {
  const { layout, edits, before } = job;
  const originalText = (await layout.text(layout.lockfile ?? "")) ?? "{}";
  const original = table(JSON.parse(originalText));
  const version = Number(original.lockfileVersion ?? 1);
  const argv = ["npm", "install", "--package-lock-only", "--ignore-scripts"];
  // The lockfile's own habits hold, whatever this machine's npm prefers.
  const env = {
    npm_config_package_lock: "true",
    npm_config_lockfile_version: String(version),
    npm_config_omit_lockfile_registry_resolved: String(
      job.locked.length > 0 && !/"resolved": *"http/.test(originalText),
    ),
  };

  await job.write("pinned");
  // This selector matches each use whose range allows the new version.
  const pins = job.moves.filter((move) => move.transitive).map(({ name, to }) => [`${name}@${to}`, to]);
  if (pins.length > 0) await job.adjust(MANIFEST, (text) => withEntries(text, ["overrides"], Object.fromEntries(pins)));
  await job.run({ argv, env: { ...env, ...(before && { npm_config_before: before.toISOString() }) } });

  // The older formats repeat ranges in other places, which only npm can put right.
  const isRepeated = pins.length > 0 || edits.some(({ place }) => place.role === "override" || place.file !== MANIFEST);
  if (version < 3 && isRepeated) {
    await job.write("final");
    await job.run({ argv, env });
  }
  await job.editLock((text) => {
    // A project with no name is given that of its folder.
    const lock = { ...table(JSON.parse(text)), name: original.name };
    const packages = table(table(lock).packages);
    for (const { place, pinned, final } of edits) {
      const entry = table(packages[place.file === MANIFEST ? "" : posix.dirname(place.file)]);
      const ranges = table(entry[place.path[0] ?? ""]);
      if (ranges[place.key] === pinned) ranges[place.key] = final;
    }
    return JSON.stringify(lock, null, /^[ \t]+/m.exec(originalText)?.[0]);
  });
}
