import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { digest } from "../base/digest.ts";
import { realPath } from "../workspace/paths.ts";
import type { Machine } from "./types.ts";

export function thisMachine(): Machine {
  return {
    kind: process.platform === "darwin" ? "launchd" : "systemd",
    userHome: homedir(),
    configHome: process.env.XDG_CONFIG_HOME || join(homedir(), ".config"),
    uid: process.getuid?.() ?? 0,
    node: stableNode(process.execPath),
    timezone: new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC",
    now: new Date(),
  };
}

/** Homebrew deletes Cellar/node/VERSION on an upgrade, and moves the link opt/node to the new one. */
export function stableNode(node: string): string {
  const link = node.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");
  return realPath(link) === realPath(node) ? link : node;
}

/** `sereno` for the default home. Any other gets a name of its own, the same by whichever path it is reached. */
export function serviceName(home: string, { userHome }: Machine): string {
  const real = realPath(resolve(home));
  return real === realPath(join(userHome, ".sereno")) ? "sereno" : `sereno-${digest(real).slice(0, 8)}`;
}

/** Holds the launcher and launchd's logs. */
export function serviceFolder(home: string): string {
  return resolve(home, "service");
}
