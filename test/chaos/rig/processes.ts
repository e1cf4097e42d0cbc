import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { execa } from "execa";

/** The live processes that work in `folder`, or name it in their arguments. Without /proc, only the latter. */
export async function processesIn(folder: string) {
  const all = process.platform === "linux" ? fromProc() : await fromPs();
  return all.filter(({ command, cwd }) => command.includes(folder) || cwd.startsWith(folder));
}

function fromProc() {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
        return [{ pid: Number(pid), command, cwd: readlinkSync(`/proc/${pid}/cwd`) }];
      } catch {
        return []; // It has ended, or is another user's.
      }
    });
}

async function fromPs() {
  const { stdout } = await execa("ps", ["-axww", "-o", "pid=,command="], { lines: true });
  return stdout.map((line) => ({ pid: Number.parseInt(line, 10), command: line, cwd: "" }));
}

/** False if it had already ended. */
export function signal(pid: number, name: NodeJS.Signals) {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
