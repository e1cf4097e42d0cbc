import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Answer, createFaults, json } from "./faults.ts";

/** A loopback HTTP server behind the shared faults. */
export async function startServer(answer: Answer, routeOf?: (method: string, path: string) => string) {
  const { controls, relay } = createFaults(routeOf);
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    relay(request, response, answer).catch((error) => {
      console.error(`The stand-in failed on ${request.method} ${request.url}:`, error);
      const { status, headers, body } = json({ message: String(error) }, 500);
      response.writeHead(status, headers).end(body);
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }
  return { server, controls, close, origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}
