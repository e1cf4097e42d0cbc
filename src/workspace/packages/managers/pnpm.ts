import { join, posix } from "node:path";
import { type Table, table } from "../../../base/lenient.ts";
import { MINUTE } from "../../../base/time.ts";
import { span, strings } from "../data.ts";
import { plainLines } from "../form.ts";
import { withEntries } from "../json.ts";
import type { Layout } from "../layout.ts";
import type { Edit, Job, Manager } from "../manager.ts";
import { catalogsIn, FIELDS, MANIFEST, overridesIn } from "../manifest.ts";
import { readYaml, replaceInYaml, rewriteYaml } from "../yaml.ts";
import { parsePnpmLock, splitDocuments } from "./pnpm-lock.ts";
import { parseLockText } from "./syml.ts";

const WORKSPACE = "pnpm-workspace.yaml";
const LOCKFILE = "pnpm-lock.yaml";

export const manager: Manager = {
  command: "pnpm",
  rewrites: [WORKSPACE],
  async program(layout) {
    const isOld = /^lockfileVersion: '?6/.test((await layout.text(LOCKFILE)) ?? "");
    return { package: "pnpm", fits: isOld ? "8" : ">=9" };
  },
  async declarations(layout) {
    const workspace = await readWorkspace(layout);
    const { resolutions, pnpm } = layout.root.data;
    return {
      workspaces: Array.isArray(workspace.packages) ? workspace.packages.map(String) : [],
      places: [
        ...catalogsIn(workspace, WORKSPACE),
        ...overridesIn(resolutions, MANIFEST, ["resolutions"]),
        ...overridesIn(table(pnpm).overrides, MANIFEST, ["pnpm", "overrides"]),
        ...overridesIn(workspace.overrides, WORKSPACE, ["overrides"]),
      ],
      minimumAgeMs: span(workspace.minimumReleaseAge, MINUTE),
    };
  },
  async settings(layout) {
    const { registry, registries } = await readWorkspace(layout);
    const urls = strings({ default: registry }, registries).filter(([scope]) => /^(@|default$)/.test(scope));
    const values = urls.map(([scope, url]) => [scope === "default" ? "registry" : `${scope}:registry`, url]);
    return [{ source: layout.at(WORKSPACE), trusted: false, values: Object.fromEntries(values) }];
  },
  parseLock: parsePnpmLock,
  env: (cacheDir, registry) => ({
    ...settings({
      registry,
      store_dir: join(cacheDir, "pnpm-store"),
      cache_dir: join(cacheDir, "pnpm"),
      // A script could write through a hard link, into the store.
      package_import_method: "clone-or-copy",
      update_notifier: "false",
      manage_package_manager_versions: "false",
      pm_on_fail: "ignore",
      verify_deps_before_run: "false",
      fetch_retries: "1",
      fetch_retry_mintimeout: "500",
      fetch_retry_maxtimeout: "500",
      fetch_timeout: "45000",
    }),
  }),
  download: ({ lockfile }) => ({
    argv: ["pnpm", "install", lockfile ? "--frozen-lockfile" : "--no-frozen-lockfile", ...NO_CODE],
    env: lockfile ? settings({ minimum_release_age: "0" }) : {},
  }),
  lockForDownload: (text) => text.replace(HOOKS_CHECKSUM, ""),
  build: ({ paths }) => {
    const argv = ["pnpm", "rebuild", "--pending", ...(paths.has(WORKSPACE) ? ["--recursive"] : [])];
    return { commands: [{ argv, env: settings({ trust_lockfile: "true", minimum_release_age: "0" }) }] };
  },
  move,
};

/** With the pnpmfile off, pnpm 10 refuses a lockfile that records one. */
const HOOKS_CHECKSUM = /^pnpmfileChecksum: .*\r?\n/m;
const NO_CODE = ["--ignore-scripts", "--ignore-pnpmfile"];

/** pnpm 11 changed the prefix of its variables. */
function settings(values: Record<string, string>): Record<string, string> {
  const named = (prefix: string): string[][] => Object.entries(values).map(([key, value]) => [prefix + key, value]);
  return Object.fromEntries([...named("npm_config_"), ...named("pnpm_config_")]);
}

async function readWorkspace(layout: Layout): Promise<Table> {
  return readYaml(await layout.text(WORKSPACE), layout.at(WORKSPACE));
}

async function move(job: Job): Promise<void> {
  const { layout, pins } = job;
  const minutes = Math.floor(job.minimumAgeMs / MINUTE);
  const homes = new Set(job.declared.places.flatMap(({ role, file }) => (role === "override" ? file : [])));

  await job.write("pinned");
  // pnpm reads overrides from one of the two files, and which depends on its version.
  if (Object.keys(pins).length > 0)
    await job.adjust(MANIFEST, (text) => withEntries(text, ["pnpm", "overrides"], pins));
  const inWorkspace = homes.has(WORKSPACE) || homes.size === 0 ? Object.entries(pins) : [];
  const { minimumReleaseAgeExclude: owners = [] } = await readWorkspace(layout);
  await job.adjust(WORKSPACE, (text) =>
    rewriteYaml(text ?? "packages: ['.']", [
      ...inWorkspace.map(([key, to]): [string[], unknown] => [["overrides", key], to]),
      [["minimumReleaseAge"], minutes],
      [["minimumReleaseAgeExclude"], [owners, exemptions(job)].flat()],
    ]),
  );
  const argv = ["pnpm", "install", "--lockfile-only", "--no-frozen-lockfile"];
  const env = settings({ minimum_release_age_strict: "true", trust_lockfile: "true" });
  const originalText = plainLines((await layout.text(LOCKFILE)) ?? "");
  await job.run({ argv: [...argv, ...NO_CODE], env });
  if (HOOKS_CHECKSUM.test(originalText)) {
    // The pnpmfile shapes the lockfile but must not see a token. What needs one is now in the cache.
    await job.editLock(() => originalText);
    await job.run({ argv: [...argv, "--ignore-scripts", "--prefer-offline"], env, anonymous: true });
  }
  // Locking again without the pins would take the highest version in range.
  const original = splitDocuments(originalText)[1];
  await job.editLock((text) => {
    const [head, body] = splitDocuments(text);
    return head + unpin(body, parseLockText(original, LOCKFILE), job.edits, Object.keys(pins));
  });
}

/** pnpm holds what is locked already to the age limit too. It reads one rule for each name. */
function exemptions({ locked, moves }: Job): string[] {
  const urgent = moves.flatMap(({ name, to, urgent }) => (urgent ? [{ name, version: to }] : []));
  const rules = new Map<string, string>();
  for (const { name, version } of [...locked, ...urgent]) {
    rules.set(name, rules.has(name) ? `${rules.get(name)} || ${version}` : `${name}@${version}`);
  }
  return [...rules.values()];
}

/** Writes the final ranges where the lockfile repeats the pinned ones. */
function unpin(text: string, original: Table, edits: Edit[], pins: string[]): string {
  const values = edits.flatMap(({ place, final }): [string[], string][] => {
    if (place.role === "catalog") return [[["catalogs", place.catalog ?? "", place.key, "specifier"], final]];
    return place.role === "override" ? [[["overrides", place.path.at(-1) ?? ""], final]] : [];
  });
  const lock = parseLockText(text, LOCKFILE);
  for (const [dir, importer] of Object.entries(table(lock.importers ?? { ".": lock }))) {
    const earlier = table(table(original.importers ?? { ".": original })[dir]);
    for (const field of FIELDS) {
      for (const [key, entry] of Object.entries(table(table(importer)[field]))) {
        const was = table(table(earlier[field])[key]).specifier;
        if (typeof was !== "string" || was === table(entry).specifier) continue;
        // An importer's specifier is that of an override, if one applies.
        const same = edits.filter(({ place }) => place.key === key && place.spec === was);
        const edit = same.find(({ place }) => place.file === posix.join(dir, MANIFEST)) ?? same[0];
        values.push([[...(lock.importers ? ["importers", dir] : []), field, key, "specifier"], edit?.final ?? was]);
      }
    }
  }
  // An override written as "$name" or "catalog:" is recorded by its value.
  for (const [selector, was] of strings(original.overrides)) {
    const edit = edits.find(({ place, pinned }) => place.spec === was && pinned === table(lock.overrides)[selector]);
    if (edit) values.unshift([["overrides", selector], edit.final]);
  }
  const isPin = (line: string): boolean => pins.some((pin) => line.replaceAll("'", "").startsWith(`  ${pin}: `));
  return replaceInYaml(text, values, true).replace(/^overrides:\n((?: .*\n)+)\n/m, (_block, lines: string) => {
    const kept = lines.split(/(?<=\n)/).filter((line) => !isPin(line));
    return kept.length > 0 ? `overrides:\n${kept.join("")}\n` : "";
  });
}
