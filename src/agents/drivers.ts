import type { Driver, Setup } from "./driver.ts";

/** The configured agent, with the owner's names for its models. It throws if the program or its login is missing. */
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
  const { command, use } = setup.settings;
  if (command) return (await import("./command.ts")).commandDriver(command);
  if (use === "codex") return (await import("./codex.ts")).codexDriver(setup);
  return (await import("./claude.ts")).claudeDriver(setup);
}
