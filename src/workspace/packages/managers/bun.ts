import { join } from "node:path";
import { parse, stringify, TomlError } from "smol-toml";
import { type Table, table } from "../../../base/lenient.ts";
import { BadInput } from "../../../base/problem.ts";
import { span, strings } from "../data.ts";
import { withEntries } from "../json.ts";
import type { Job, Manager } from "../manager.ts";
import { catalogsIn, MANIFEST, overridesIn, workspacePatterns } from "../manifest.ts";
import { settingsFiles } from "../npmrc.ts";
import { parseBunLock } from "./bun-lock.ts";

const BUNFIG = "bunfig.toml";
/** A security scanner is left out because it is a package's code. */
const REPLACED = ["registry", "scopes", "ca", "cafile", "frozenLockfile", "security"];
// A script could write through a hard link, into the cache.
const INSTALL = ["bun", "install", `--backend=${process.platform === "darwin" ? "clonefile" : "copyfile"}`];

export const manager: Manager = {
  command: "bun",
  program: async () => ({ package: "bun", fits: ">=1.2" }),
  async declarations(layout) {
    const { data } = layout.root;
    const { install } = parseBunfig((await layout.text(BUNFIG)) ?? "", layout.at(BUNFIG));
    return {
      workspaces: workspacePatterns(layout.root),
      places: [
        ...catalogsIn(data, MANIFEST),
        ...catalogsIn(data.workspaces, MANIFEST, ["workspaces"]),
        ...overridesIn(data.overrides, MANIFEST, ["overrides"]),
        ...overridesIn(data.resolutions, MANIFEST, ["resolutions"]),
      ],
      minimumAgeMs: span(table(install).minimumReleaseAge, 1000),
    };
  },
  async settings(layout) {
    const files = await settingsFiles(layout, BUNFIG, `.${BUNFIG}`);
    return files.map(({ text, ...origin }) => ({ ...origin, values: asNpmrc(parseBunfig(text, origin.source)) }));
  },
  parseLock: parseBunLock,
  env: (cacheDir) => ({
    BUN_INSTALL_CACHE_DIR: join(cacheDir, "bun"),
    // A retry would wait as long as Retry-After says.
    BUN_CONFIG_HTTP_RETRY_COUNT: "0",
    DO_NOT_TRACK: "1",
  }),
  async downloadFiles(layout): Promise<Record<string, string>> {
    const text = await layout.text(BUNFIG);
    if (text === undefined) return {};
    const install = Object.entries(table(parseBunfig(text, BUNFIG).install));
    const kept = install.filter(([key]) => !REPLACED.includes(key));
    return { [BUNFIG]: stringify({ install: Object.fromEntries(kept) }) };
  },
  download: ({ lockfile }) => ({ argv: [...INSTALL, ...(lockfile ? ["--frozen-lockfile"] : []), "--ignore-scripts"] }),
  build: (_layout, { dependencies }) => ({
    afresh: dependencies.length > 0,
    commands: [{ argv: [...INSTALL, "--frozen-lockfile"] }],
  }),
  move,
};

async function move(job: Job): Promise<void> {
  const seconds = Math.floor(job.minimumAgeMs / 1000);
  // Bun trusts a cached list of versions for some minutes, whatever the registry says.
  const argv = ["bun", "install", "--lockfile-only", "--ignore-scripts", "--no-cache"];
  const { resolutions, overrides } = job.layout.root.data;
  await job.write("pinned");
  if (Object.keys(job.pins).length > 0) {
    const field = resolutions && !overrides ? "resolutions" : "overrides";
    await job.adjust(MANIFEST, (text) => withEntries(text, [field], job.pins));
  }
  await job.run({ argv: [...argv, `--minimum-release-age=${seconds}`] });
  await job.write("final");
  await job.run({ argv: [...argv, "--minimum-release-age=0"] });
}

function parseBunfig(text: string, file: string): Table {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new BadInput(`${file}:${error.line}: this is not valid TOML.`, "Correct that line.");
  }
}

function asNpmrc({ install }: Table): Record<string, string> {
  const { registry, scopes, cafile, ca } = table(install);
  const server = (prefix: string, value: unknown): [string, string][] => {
    const { url, token, username, password } = typeof value === "string" ? table({ url: value }) : table(value);
    const _auth = username && password ? `${username}:${password}` : undefined;
    return strings({ registry: url, _authToken: token, _auth }).map(([key, text]) => [
      prefix + key,
      text.replace(/\$(\w+)/g, (_all, name: string) => `\${${name}}`),
    ]);
  };
  return Object.fromEntries([
    ...server("", registry),
    ...Object.entries(table(scopes)).flatMap(([scope, value]) => server(`@${scope.replace(/^@/, "")}:`, value)),
    ...strings({ cafile, ca }),
  ]);
}
