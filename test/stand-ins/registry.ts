import { createFaults } from "./faults.ts";
import { startRegistry as startPlainRegistry } from "./registry.mjs";

/** The registry of registry.mjs, with the shared faults, request log and hooks. */
export async function startRegistry(options: Parameters<typeof startPlainRegistry>[0] = {}) {
  const { controls, relay } = createFaults((method, path) => `${method} ${path.replace(/%2f/gi, "/")}`);
  return {
    ...(await startPlainRegistry({ ...options, relay })),
    ...controls,
    /** As many mirrors do. */
    refuseAdvisories: () => controls.faults.add({ on: "POST /-/npm/v1/security/**", fault: { status: 405 } }),
  };
}
