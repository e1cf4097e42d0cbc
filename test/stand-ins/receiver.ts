import { startServer } from "./server.ts";

/** Answers 200 to anything, as a webhook or a heartbeat service does. What arrived is in `requests`. */
export async function startReceiver() {
  const { origin, controls, close } = await startServer(() => ({ status: 200, body: "OK" }));
  return { url: origin, ...controls, close };
}
