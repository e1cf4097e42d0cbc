import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import npmConfig from "@pnpm/npm-conf/lib/defaults.js";
import { parse } from "ini";
import { readTextFile } from "../../base/files.ts";
import type { Layout } from "./layout.ts";

export const NPMRC = ".npmrc";
export const PUBLIC_REGISTRY: string = npmConfig.defaults.registry;

/** One source of settings, with `${NAME}` not yet filled in. */
export interface Layer {
  source: string;
  /** The user's own, and not the repository's. */
  trusted: boolean;
  values: Record<string, string>;
}

export interface SettingsFile {
  source: string;
  trusted: boolean;
  text: string;
}

/** npm's files around the manager's own, weakest first, and then the environment. */
export async function readLayers(layout: Layout): Promise<Layer[]> {
  const variables = fromEnvironment();
  const machine = [
    variables.globalconfig ?? npmConfig.defaults.globalconfig,
    variables.userconfig ?? join(homedir(), NPMRC),
  ];
  const files = [...machine.flatMap((path) => onDisk(path, true)), ...(await projectFiles(layout, NPMRC))];
  return [
    ...files.map(({ text, ...origin }) => ({ ...origin, values: parseNpmrc(text) })),
    ...((await layout.manager.settings?.(layout)) ?? []),
    { source: "the environment", trusted: true, values: withoutDefault(variables) },
  ];
}

/** A settings file in the user's home, in their checkout (where it may be ignored by git), and as committed. */
export async function settingsFiles(layout: Layout, file: string, inHome: string = file): Promise<SettingsFile[]> {
  return [...onDisk(join(homedir(), inHome), true), ...(await projectFiles(layout, file))];
}

async function projectFiles(layout: Layout, file: string): Promise<SettingsFile[]> {
  const { source } = layout.repo;
  const text = await layout.text(file);
  return [
    ...(isAbsolute(source) ? onDisk(join(source, layout.at(file)), false) : []),
    ...(text === undefined ? [] : [{ source: layout.at(file), trusted: false, text }]),
  ];
}

function onDisk(path: string, trusted: boolean): SettingsFile[] {
  const text = path === "/dev/null" ? undefined : readTextFile(path);
  return text === undefined ? [] : [{ source: path, trusted, text }];
}

export function parseNpmrc(text: string): Record<string, string> {
  const entries = Object.entries(parse(text)).map(([key, value]) => [key, [value].flat().join("\n")]);
  return Object.fromEntries(entries);
}

function fromEnvironment(): Record<string, string> {
  const entries = Object.entries(process.env).flatMap(([name, value]) => {
    const [, key] = /^npm_config_(.+)/i.exec(name) ?? [];
    if (!key || !value) return [];
    const normal = key.startsWith("//") ? key : key.toLowerCase().replace(/(?<!^)_/g, "-");
    return [[normal === "_authtoken" ? "_authToken" : normal, value]];
  });
  return Object.fromEntries(entries);
}

/** Started through `yarn` or `pnpm`, sereno inherits the default registry as if it had been chosen. */
function withoutDefault({ registry, ...rest }: Record<string, string>): Record<string, string> {
  return registry && !(process.env.npm_execpath && registry === PUBLIC_REGISTRY) ? { ...rest, registry } : rest;
}

const VARIABLE = /\$\{(\w+)(?:(\?)|:?-([^}]*))?\}/g;

export function variablesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].flatMap(([, name, optional, fallback]) =>
    name && optional === undefined && fallback === undefined ? [name] : [],
  );
}

/** Fills in `${NAME}`, `${NAME?}` and `${NAME:-fallback}`. Undefined if a variable with no fallback has no value. */
export function expand(text: string, lookUp: (name: string) => string | undefined): string | undefined {
  if (variablesIn(text).some((name) => lookUp(name) === undefined)) return undefined;
  return text.replace(VARIABLE, (_all, name: string, _optional, fallback = "") => lookUp(name) || fallback);
}
