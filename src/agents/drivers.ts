import type { Driver, Setup } from "./driver.ts";

/** The configured agent, with the owner's names for its models. */
export async function driverOf(setup: Setup): Promise<Driver> {
  const driver = await load(setup);
  const { small, middle, large } = setup.settings.models;
  const usual = driver.models;
  return {
    ...driver,
    models: { small: small ?? usual.small, middle: middle ?? usual.middle, large: large ?? usual.large },
  };
}

async function load(setup: Setup): Promise<Driver> {
  const { command } = setup.settings;
  if (command) return (await import("./command.ts")).commandDriver(command);
  throw new Error("Only `agent: { command }` is built so far.");
}
