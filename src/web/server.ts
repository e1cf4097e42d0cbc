import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { errorCode, Problem } from "../base/problem.ts";
import { makeApp, type Site } from "./app.ts";
import { Door } from "./door.ts";

const LOOPBACK = "127.0.0.1";

/** Makes a link that lets a browser in, at a path such as `runs/ID`. */
export type Invite = (path: string, use: { once: boolean }) => string;

/** Serves until the process ends. Port 0 is any free one. */
export async function startServer(site: Site, wantedPort: number): Promise<Invite> {
  const server = createServer().listen(wantedPort, LOOPBACK);
  await once(server, "listening").catch((error: unknown) => {
    if (errorCode(error) !== "EADDRINUSE") throw error;
    throw new Problem(`Port ${wantedPort} is in use.`, "Give another, or leave --port out for any free one.");
  });
  const { port } = server.address() as AddressInfo;
  const door = new Door();
  // The global Request and Response stay Node's own, since Octokit runs in this process too.
  server.on("request", getRequestListener(makeApp(site, door, port).fetch, { overrideGlobalObjects: false }));
  return (path, use) => `http://${LOOPBACK}:${port}${door.base}${path}?token=${door.newToken(use)}`;
}
