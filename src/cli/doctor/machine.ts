// The programs and the room that every run needs.
import { accessSync, constants, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { execa } from "execa";
import semver from "semver";
import { MINUTE } from "../../base/time.ts";
import type { Context } from "../../store/home.ts";
import { Sandbox } from "../../workspace/sandbox.ts";
import { failed, type Probe, type Verdict, warning } from "./finding.ts";

const GIGABYTE = 1e9;
const OLDEST_GIT = "2.32.0";

/** False if the sandbox is needed and cannot start. */
export async function examineMachine({ home, config }: Context, probe: Probe): Promise<boolean> {
  await probe("node", () => `${process.versions.node} at ${process.execPath}`);
  await probe("git", () => programVersion("git", OLDEST_GIT));
  await probe("disk", () => {
    const rooms = [home.path, tmpdir()].map((folder) => {
      accessSync(folder, constants.W_OK);
      const { bavail, bsize } = statfsSync(folder);
      return { folder, bytes: bavail * bsize };
    });
    return judgeRoom(rooms.reduce((least, room) => (room.bytes < least.bytes ? room : least)));
  });
  return probe("sandbox", async () => {
    const open = config.repos.filter(({ sandbox }) => sandbox === "off").map(({ name }) => name);
    if (open.length === 0 || open.length < config.repos.length) {
      const sandbox = new Sandbox();
      await sandbox.ready().finally(() => sandbox.close());
    }
    if (open.length === 0) return "Starts, and runs a command";
    return warning(
      `Off for ${open.join(", ")}: install scripts and checks run with your own access.`,
      "Take `sandbox: off` out of sereno.yaml.",
    );
  });
}

export async function programVersion(program: string, oldest = "0.0.0"): Promise<string | Verdict> {
  const options = { cwd: tmpdir(), reject: false, stdin: "ignore", timeout: MINUTE } as const;
  const { code, exitCode, stdout, stderr } = await execa(program, ["--version"], options);
  const remedy = `Install ${program}, then run \`sereno install\` from a shell that finds it.`;
  if (code === "ENOENT") return failed(`${program} is not on the service's PATH: ${process.env.PATH}`, remedy);
  const version = exitCode === 0 && semver.coerce(stdout)?.version;
  if (!version) return failed(`\`${program} --version\` failed: ${stderr || stdout}`, remedy);
  return semver.gte(version, oldest) ? version : failed(`${version} is older than ${oldest}.`, remedy);
}

export function judgeRoom({ folder, bytes }: { folder: string; bytes: number }): string | Verdict {
  const free = `${(bytes / GIGABYTE).toFixed(1)} GB free in ${folder}`;
  if (bytes >= 2 * GIGABYTE) return free;
  const remedy = "Free some space: each run installs the project's dependencies afresh.";
  return (bytes < GIGABYTE / 2 ? failed : warning)(`Only ${free}.`, remedy);
}
