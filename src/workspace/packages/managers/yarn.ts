import { join } from "node:path";
import { HOME } from "../download.ts";
import { keepPublic } from "../locked.ts";
import type { Manager } from "../manager.ts";
import { MANIFEST, overridesIn, workspacePatterns } from "../manifest.ts";
import { settingsFiles } from "../npmrc.ts";
import { isConnectionKey } from "../settings.ts";
import { moveWithYarn, parseYarnLock, YARN_LOCK } from "./yarn-lock.ts";

const YARNRC = ".yarnrc";
const INSTALL = ["yarn", "install", "--non-interactive", "--no-progress", "--network-timeout", "30000"];

export const manager: Manager = {
  command: "yarn",
  async program(layout) {
    const file = parseYarnrc((await layout.text(YARNRC)) ?? "")["yarn-path"];
    return { package: "yarn", fits: "1", file: file && join(file) };
  },
  declarations: async ({ root }) => ({
    workspaces: workspacePatterns(root),
    places: overridesIn(root.data.resolutions, MANIFEST, ["resolutions"]),
  }),
  async settings(layout) {
    const files = await settingsFiles(layout, YARNRC);
    return files.map(({ text, ...origin }) => ({ ...origin, values: parseYarnrc(text) }));
  },
  parseLock: parseYarnLock,
  env: (cacheDir, registry) => ({
    YARN_CACHE_FOLDER: join(cacheDir, "yarn"),
    YARN_REGISTRY: registry,
    YARN_IGNORE_PATH: "1",
    YARN_DISABLE_SELF_UPDATE_CHECK: "true",
  }),
  async downloadFiles(layout, { logins }) {
    const lines = (await layout.text(YARNRC))?.split(/\r?\n/);
    const kept = lines?.filter((line) => !Object.keys(parseYarnrc(line)).some(isConnectionKey));
    return {
      ...(kept && { [YARNRC]: kept.join("\n") }),
      // Otherwise it sends a token only with scoped packages.
      ...(logins.length > 0 && { [`${HOME}/${YARNRC}`]: "always-auth true\n" }),
    };
  },
  download: ({ lockfile }) => ({
    argv: [...INSTALL, ...(lockfile ? ["--frozen-lockfile"] : []), "--ignore-scripts"],
  }),
  build: (_layout, { dependencies, own }) => ({
    afresh: dependencies.length > 0 || own.some(({ manifest }) => manifest.dir !== ""),
    commands: [{ argv: [...INSTALL, "--frozen-lockfile", "--offline"] }],
  }),
  async move(job) {
    await moveWithYarn(job, { argv: [...INSTALL, "--ignore-scripts"] });
    const original = (await job.layout.text(YARN_LOCK)) ?? "";
    await job.editLock((text) => keepPublic(text, original, job.registry));
  },
};

function parseYarnrc(text: string): Record<string, string> {
  const lines = text.matchAll(/^"?([^\s"#]+?)"?:?[ \t]+"?([^"\r\n]*?)"?[ \t]*\r?$/gm);
  return Object.fromEntries([...lines].map(([, key, value]) => [key, value]));
}
