// Brings a fresh clone to a built program, so that `npm start` and `npm test` need nothing before them.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
// Standard output belongs to the command that follows.
const run = (file, args, cwd = root) => execFileSync(file, args, { cwd, stdio: ["ignore", 2, 2] });

function installPackages(folder, flags = []) {
  const stamp = join(folder, "node_modules", ".installed-lockfile");
  const wanted = createHash("sha256")
    .update(readFileSync(join(folder, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  run(
    "npm",
    ["ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error", ...flags],
    folder,
  );
  writeFileSync(stamp, wanted);
}

/** `programs` maps a command or path to the Debian package that holds it. */
function installPrograms(programs) {
  const isMissing = (program) => spawnSync("sh", ["-c", 'test -e "$0" || command -v "$0"', program]).status !== 0;
  const packages = Object.entries(programs).flatMap(([program, name]) => (isMissing(program) ? [name] : []));
  if (packages.length === 0) return;
  if (process.getuid() !== 0 || isMissing("apt-get")) {
    console.error(`The tests need these system packages. Install them, then try again: ${packages.join(" ")}`);
    process.exit(1);
  }
  process.env.DEBIAN_FRONTEND = "noninteractive";
  run("apt-get", ["update", "-qq"]);
  run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...packages]);
}

installPackages(root);
if (process.argv.includes("--tests")) {
  installPackages(join(root, "test", "tools"));
  installPackages(join(root, "test", "tools", "agents"));
  if (process.platform === "linux") {
    installPrograms({
      bwrap: "bubblewrap",
      socat: "socat",
      rg: "ripgrep",
      openssl: "openssl",
      "ssh-keygen": "openssh-client",
      chromium: "chromium",
      "systemd-analyze": "systemd",
      "/usr/lib/postgresql": "postgresql",
    });
  }
}
await import("./build.mjs");
