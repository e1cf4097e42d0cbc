// A new home and a very old one, for `home`.
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { type World, write } from "../test/support/world.ts";
import { fillHome, modelRun } from "./history.ts";

const REPOSITORIES = 200;
export const SIZES = ["1 repository, 100 runs", "200 repositories, 100,000 runs"];

export interface Homes {
  young: string;
  /** It shares the runs of `wide`, and its config lists only one of the repositories. */
  old: string;
  wide: string;
  /** The run that was copied, as it was before its approval. */
  waiting: ReturnType<typeof modelRun>;
}

/** Only `app-0` is a real repository. */
export async function makeHomes(world: World): Promise<Homes> {
  await world.sereno("tick");
  const waiting = modelRun(world.home);
  await world.sereno("approve", waiting.checkpoint.id);
  const config = parse(readFileSync(join(world.home, "sereno.yaml"), "utf8"));
  function configure(name: string, count: number): string {
    const sources = Array.from({ length: count }, (_, n) => (n ? join(world.root, "code", `app-${n}`) : world.repo));
    for (const source of sources) mkdirSync(source, { recursive: true });
    // A base gives the young home other run-ids, and so other branches on the one remote.
    const base = name === "young" ? "main" : undefined;
    const repos = Object.fromEntries(sources.map((source, n) => [`app-${n}`, { source, base }]));
    write(join(world.root, name, "sereno.yaml"), stringify({ ...config, repos }));
    write(join(world.root, name, "secrets.env"), readFileSync(join(world.home, "secrets.env")), 0o600);
    return join(world.root, name);
  }
  const homes = { young: configure("young", 1), old: configure("old", 1), wide: configure("wide", REPOSITORIES) };
  fillHome(homes.young, 100, world.home);
  fillHome(homes.wide, 100_000 / REPOSITORIES, world.home);
  mkdirSync(join(homes.old, "state"));
  for (const name of readdirSync(join(homes.wide, "state")))
    symlinkSync(join(homes.wide, "state", name), join(homes.old, "state", name));
  for (const path of Object.values(homes)) await world.sereno("--home", path, "tick");
  return { ...homes, waiting };
}
