import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { asProblem, Problem } from "../base/problem.ts";
import { writeWhole } from "../base/write.ts";
import { carriedEnv, leftBehind } from "./environment.ts";
import { launchd } from "./launchd.ts";
import { LAUNCHER, LAUNCHER_NAME } from "./launcher.ts";
import { serviceFolder, thisMachine } from "./machine.ts";
import { systemd } from "./systemd.ts";
import type { Machine, Manager, ServiceFile, ServiceKind, ServiceSpec, Start, Warning } from "./types.ts";

export type { ServiceFile, ServiceKind, ServiceSpec };

export interface ServiceChange {
  kind: ServiceKind;
  /** The paths written or removed. */
  files: string[];
}

export interface ServiceState {
  kind: ServiceKind;
  loaded: boolean;
  /** `serve` is loaded too. */
  listens: boolean;
  /** Undefined if it is not installed. */
  start: Start | undefined;
}

const MANAGERS = { launchd, systemd };

/** The plists or units, and last the launcher that they start. Nothing is written. */
export function serviceFiles(kind: ServiceKind, spec: ServiceSpec, machine: Machine = thisMachine()): ServiceFile[] {
  const launcher = launcherPath(spec.home);
  const units = MANAGERS[kind](spec.home, machine).files({
    jobs: spec.listens ? ["tick", "serve"] : ["tick"],
    schedules: spec.schedules,
    env: carriedEnv(spec.env),
    command: (job) => [launcher, machine.node, resolve(spec.script), job, "--home", resolve(spec.home)],
  });
  return [...units, { path: launcher, text: LAUNCHER }];
}

/** Replaces the home's service. If that fails, what was there before is put back. */
export async function installService(
  spec: ServiceSpec,
  machine: Machine = thisMachine(),
): Promise<ServiceChange & { notes: string[] }> {
  const manager = MANAGERS[machine.kind](spec.home, machine);
  const files = serviceFiles(machine.kind, spec, machine);
  await manager.reach();
  const warnings = await serviceWarnings(spec, machine);
  const notes = [...warnings.map(({ message, remedy }) => `${message} ${remedy}`), ...manager.notes];
  const before = presentPaths(manager, spec.home).map((path) => ({ path, text: readFileSync(path, "utf8") }));
  const wasLoaded = await manager.isLoaded();
  try {
    await replace(manager, spec.home, files);
    await manager.load();
  } catch (cause) {
    const { message, remedy } = asProblem(cause);
    const outcome = await restore(manager, spec.home, before, wasLoaded);
    throw new Problem(`${message}\n${outcome}`, remedy, { cause });
  }
  return { kind: machine.kind, files: files.map(({ path }) => path), notes };
}

/** Stops the home's service and removes its files. Config, state and logs stay. */
export async function uninstallService(home: string, machine: Machine = thisMachine()): Promise<ServiceChange> {
  const manager = MANAGERS[machine.kind](home, machine);
  const files = presentPaths(manager, home);
  if (files.length > 0 || (await manager.isLoaded())) {
    await manager.reach();
    await replace(manager, home, []);
    await manager.forget();
  }
  return { kind: machine.kind, files };
}

export async function serviceState(home: string, machine: Machine = thisMachine()): Promise<ServiceState> {
  const manager = MANAGERS[machine.kind](home, machine);
  const [path] = manager.paths;
  const start = existsSync(path) ? installedStart(manager, path) : undefined;
  return { kind: machine.kind, loaded: await manager.isLoaded(), listens: await manager.isLoaded("serve"), start };
}

/** Installing again would only interrupt it. */
export async function isInstalled(spec: ServiceSpec, machine: Machine = thisMachine()): Promise<boolean> {
  const manager = MANAGERS[machine.kind](spec.home, machine);
  const files = serviceFiles(machine.kind, spec, machine);
  if (presentPaths(manager, spec.home).length !== files.length || !files.every(isWritten)) return false;
  return (await manager.isLoaded()) && (!spec.listens || (await manager.isLoaded("serve")));
}

/** All that the service's sereno has in its environment; with no `start`, all that it would have. */
export async function serviceEnv(
  home: string,
  start: Start | undefined,
  machine: Machine = thisMachine(),
): Promise<Record<string, string>> {
  return { ...(await MANAGERS[machine.kind](home, machine).baseEnv()), ...(start?.env ?? carriedEnv(process.env)) };
}

export async function serviceWarnings(spec: ServiceSpec, machine: Machine = thisMachine()): Promise<Warning[]> {
  const inCache = {
    message: "This sereno is in npx's cache, which may be emptied.",
    remedy: "Install it with `npm install --global` too.",
  };
  return [
    ...(spec.script.includes("/_npx/") ? [inCache] : []),
    ...leftBehind(spec),
    ...(await MANAGERS[machine.kind](spec.home, machine).warnings(spec)),
  ];
}

function installedStart(manager: Manager, path: string): Start {
  try {
    return manager.startOf(readFileSync(path, "utf8"));
  } catch (cause) {
    throw new Problem(`${path} cannot be read.`, "Run `sereno install` to write it again.", { cause });
  }
}

/** Stops the service and leaves exactly these files. */
async function replace(manager: Manager, home: string, files: ServiceFile[]): Promise<void> {
  await manager.unload();
  for (const file of files) write(file);
  for (const path of presentPaths(manager, home)) {
    if (!files.some((file) => file.path === path)) rmSync(path);
  }
}

async function restore(manager: Manager, home: string, files: ServiceFile[], wasLoaded: boolean): Promise<string> {
  try {
    await replace(manager, home, files);
    await (wasLoaded && files.length > 0 ? manager.load() : manager.forget());
    return files.length > 0 ? "The earlier service was put back." : "Nothing was installed.";
  } catch (error) {
    return `Undoing the install failed too, so no run may start: ${asProblem(error).message}`;
  }
}

/** Whole or not at all, and not at all if unchanged, so that undoing an install works on a full disk. */
function write({ path, text }: ServiceFile): void {
  if (isWritten({ path, text })) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeWhole(path, text, { mode: basename(path) === LAUNCHER_NAME ? 0o700 : 0o644, flush: true });
}

function isWritten({ path, text }: ServiceFile): boolean {
  return existsSync(path) && readFileSync(path, "utf8") === text;
}

function presentPaths(manager: Manager, home: string): string[] {
  return [...manager.paths, launcherPath(home)].filter((path) => existsSync(path));
}

function launcherPath(home: string): string {
  return join(serviceFolder(home), LAUNCHER_NAME);
}
