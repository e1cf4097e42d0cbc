// Socket Mode: connections, envelopes and their acknowledgements.
import { randomUUID } from "node:crypto";
import type { Server } from "node:http";
import { type RawData, type WebSocket, WebSocketServer } from "ws";

export interface Ack {
  acked: boolean;
  /** Slack itself gives up at 3,000. */
  ms: number;
  payload?: Record<string, unknown>;
}
/** Longer than Slack waits, so that a busy machine fails no test. */
export const PATIENCE_MS = 15_000;

export function attachSockets(server: Server) {
  const hub = new WebSocketServer({ server, path: "/link" });
  const retiring = new Set<WebSocket>();
  const open = () => [...hub.clients].filter((socket) => socket.readyState === socket.OPEN);
  let turn = 0;

  hub.on("connection", (socket) => {
    socket.on("error", () => socket.terminate());
    socket.send(JSON.stringify({ type: "hello", num_connections: open().length }));
    for (const old of retiring) old.close();
    retiring.clear();
  });

  /** Gives the payload to one connection. With none it is lost for good. */
  function deliver(payload: object, accepts_response_payload = false): Promise<Ack> {
    const sockets = open();
    const socket = sockets[turn++ % sockets.length];
    if (!socket) return Promise.resolve({ acked: false, ms: 0 });
    const envelope_id = randomUUID();
    const start = Date.now();
    return new Promise((resolve) => {
      const finish = (ack: Omit<Ack, "ms">) => {
        clearTimeout(timer);
        socket.off("message", onMessage).off("close", giveUp);
        resolve({ ...ack, ms: Date.now() - start });
      };
      const giveUp = () => finish({ acked: false });
      const onMessage = (data: RawData) => {
        const ack = JSON.parse(String(data));
        if (ack.envelope_id === envelope_id) finish({ acked: true, payload: ack.payload });
      };
      const timer = setTimeout(giveUp, PATIENCE_MS);
      socket.on("message", onMessage).on("close", giveUp);
      socket.send(JSON.stringify({ type: "interactive", envelope_id, accepts_response_payload, payload }));
    });
  }

  function refresh(): void {
    for (const socket of open()) {
      socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
      retiring.add(socket);
      // Slack closes the old socket soon, whether or not a new one came.
      setTimeout(() => socket.close(), 1000).unref();
    }
  }

  function drop(): void {
    for (const socket of hub.clients) socket.terminate();
  }
  return { deliver, refresh, drop, count: () => open().length };
}
