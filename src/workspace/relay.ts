import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { shellWord } from "../base/text.ts";

export interface Relay {
  /** The Unix socket that the sandbox must be able to see. */
  socket: string;
  /** Shell lines for inside the sandbox, which end once the port is listening there. */
  script: string;
  close(): void;
}

/** A Linux sandbox has a loopback of its own. This carries one of its ports to the same port of the host's. */
export async function openRelay(folder: string, hostname: string, port: number): Promise<Relay> {
  const open = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (inside) => {
    const outside = connect({ host: hostname, port, allowHalfOpen: true, noDelay: true, autoSelectFamily: true });
    for (const [from, to] of [
      [inside, outside],
      [outside, inside],
    ] as const) {
      open.add(from);
      from.on("error", () => to.destroy()).on("close", () => open.delete(from));
      from.pipe(to);
    }
  });
  const socket = join(folder, String(port));
  await once(server.listen(socket), "listening");

  const ends = `${port},fork,reuseaddr,nodelay,backlog=1024 UNIX-CONNECT:${shellWord(socket)}`;
  const listening = `:${port.toString(16).toUpperCase().padStart(4, "0")} [0:]* 0A`;
  const script = [
    `{ socat TCP6-LISTEN:${ends.replace(",", ",ipv6only=0,")} || socat TCP4-LISTEN:${ends}; } >/dev/null 2>&1 </dev/null &`,
    `until grep -qs '${listening}' /proc/net/tcp6 /proc/net/tcp || ! kill -0 $! 2>/dev/null; do :; done`,
  ].join("\n");
  const close = (): void => {
    server.close();
    for (const connection of open) connection.destroy();
  };
  return { socket, script, close };
}
