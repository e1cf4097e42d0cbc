import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";

const DEBIAN = "/usr/lib/postgresql";

/** A throw-away cluster on a loopback port, with the user `owner`. It stops when the test ends. */
export async function startPostgres(password) {
  const bin = existsSync(DEBIAN) ? join(DEBIAN, readdirSync(DEBIAN)[0], "bin") : "";
  const cwd = mkdtempSync(join(tmpdir(), "pg-"));
  // PostgreSQL refuses to run as root.
  const id = async (flag) => Number((await execa("id", [flag, "postgres"])).stdout);
  const user = process.getuid() === 0 ? { uid: await id("-u"), gid: await id("-g") } : undefined;
  if (user) chownSync(cwd, user.uid, user.gid);
  const run = (file, ...args) => execa(file, args, { cwd, ...user, env: { LC_ALL: "C" } });
  const control = (...args) => run(join(bin, "pg_ctl"), "-D", "data", "-l", "log", ...args);
  onTestFinished(async () => {
    await control("stop", "-m", "immediate").catch(() => {});
    rmSync(cwd, { recursive: true });
  });

  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  await run("sh", "-c", 'echo "$0" > password', password);
  await run(join(bin, "initdb"), "-D", "data", "-U", "owner", "-A", "scram-sha-256", "--pwfile=password", "--no-sync");
  await control("start", "-o", `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off`);

  const url = `postgres://owner:${password}@localhost:${port}/postgres`;
  const psql = join(bin, "psql");
  return { port, url, psql, query: async (sql) => (await execa(psql, [url, "-Atc", sql])).stdout };
}
