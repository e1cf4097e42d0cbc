import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launchChromium() {
  const find = 'command -v chromium || command -v google-chrome || { echo "Put chromium on PATH." >&2; exit 1; }';
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
}
