import { defineRoutine } from "../../src/index.ts";
import type { ReviewData } from "./data.ts";
import { type Options, options } from "./options.ts";

export default defineRoutine<Options, ReviewData>({
  name: "review",
  version: 1,
  description: "Choose a few dependency updates, test them, and propose those that pass",
  options,
  limits: { time: "1h", money: 10 },
  select: async (look, chosen) => (await import("./select.ts")).select(look, chosen),
  execute: async (run, chosen) => (await import("./execute.ts")).execute(run, chosen),
});
