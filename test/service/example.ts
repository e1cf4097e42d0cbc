import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export const machine = {
  kind: "launchd",
  userHome: "/Users/owner",
  configHome: "/Users/owner/.config",
  uid: 501,
  node: "/opt/homebrew/opt/node/bin/node",
  timezone: "Asia/Singapore",
  now: new Date("2026-08-08T00:00Z"),
};

export const spec = {
  home: "/Users/owner/.sereno",
  script: "/opt/homebrew/lib/node_modules/sereno/dist/sereno.js",
  schedules: [{ cron: "0 2 * * *", timezone: "Asia/Singapore" }],
  listens: true,
  env: { PATH: "/opt/homebrew/bin:/usr/bin:/bin" },
};

export const AWKWARD = `R&D <100%> $HOME \${x} %h "it's" \\ é`;

export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "sereno-service-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function put(path, text, mode = 0o755) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
  return path;
}
