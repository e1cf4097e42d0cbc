import { defineRoutine } from "../../src/index.ts";
import { options } from "./schema.ts";

export default defineRoutine({
  name: "stages",
  version: 1,
  description: "Take bigger work through What, How, Plan, Build and Watch",
  options,
  // The scope's budget is what bounds the money. This only backs it up.
  limits: { time: "24h", money: 200, attempts: 50 },
  // A gate that expires closes days of work, so it outlasts a holiday.
  expiresIn: "30d",
  key: ({ slug, tickets }) => (tickets ? `${slug}.tickets-${tickets.of.slice(-6)}` : slug),
  oncePerKey: true,
  execute: async (run, given) => (await import("./execute.ts")).execute(run, given),
});
