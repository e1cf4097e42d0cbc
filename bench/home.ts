// Commands that only look, on a new home and on a very old one.
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { type World, write } from "../test/support/world.ts";
import { fillHome } from "./history.ts";
import { compare, measure, millis, type Settings, table, times, verdict } from "./measure.ts";
import { inWorld, ONE_UPDATE, sereno } from "./world.ts";

const REPOSITORIES = 200;
const LOOKS = ["status", "runs", "runs app-7-", "show", "logs", "replay", "schedule", "--help"];

export function home(settings: Settings): Promise<string> {
  return inWorld({ ...ONE_UPDATE, slack: true, github: true }, async (world) => {
    const homes = await makeHomes(world);
    const on = (path: string, words: string) => () =>
      measure(sereno(world, "--home", path, ...words.split(" ")), settings);
    const bare = () => measure({ ...sereno(world), argv: [process.execPath, "-e", "0"] }, settings);
    const idle: string[][] = [];
    for (const words of ["tick", "status"]) {
      await on(homes.young, words)();
      const { node, young, old, wide } = await compare(
        { node: bare, young: on(homes.young, words), old: on(homes.old, words), wide: on(homes.wide, words) },
        settings.rounds ?? 15,
      );
      const [overNode, overYoung] = [old.ms / node.ms, old.ms / young.ms];
      idle.push([
        `\`${words}\``,
        ...[node, young, old].map(({ ms }) => millis(ms)),
        `${times(overNode)} ${verdict(overNode <= 3)}`,
        `${times(overYoung)} ${verdict(overYoung <= 1.2)}`,
        millis(wide.ms),
      ]);
    }
    const looks: string[][] = [];
    for (const words of LOOKS) {
      await on(homes.young, words)();
      const { node, young, wide } = await compare(
        { node: bare, young: on(homes.young, words), wide: on(homes.wide, words) },
        settings.rounds ?? 7,
      );
      const cell = ({ ms }: { ms: number }): string =>
        `${millis(ms)}, ${times(ms / node.ms)} ${verdict(ms <= 4 * node.ms)}`;
      looks.push([`\`${words}\``, millis(node.ms), cell(young), cell(wide)]);
    }
    return [
      table(
        "An idle home",
        [
          "Command",
          "`node -e 0`",
          "100 runs",
          "100,000 runs",
          "Against Node (at most 3×)",
          "Against 100 runs (at most 1.2×)",
          "With 200 repositories",
        ],
        idle,
      ),
      table(
        "Commands that only look (at most 4× a bare Node)",
        ["Command", "`node -e 0`", "1 repository, 100 runs", "200 repositories, 100,000 runs"],
        looks,
      ),
    ].join("\n");
  });
}

/** `old` and `wide` share their runs, and differ in how many of its repositories the config lists. */
async function makeHomes(world: World): Promise<Record<"young" | "old" | "wide", string>> {
  await world.sereno("tick");
  await world.sereno("approve", (await world.json("show")).id);
  const config = parse(readFileSync(join(world.home, "sereno.yaml"), "utf8"));
  function configure(name: string, count: number): string {
    const names = Array.from({ length: count }, (_, index) => `app-${index}`);
    for (const repo of names) mkdirSync(join(world.root, "code", repo), { recursive: true });
    const repos = Object.fromEntries(names.map((repo) => [repo, { source: join(world.root, "code", repo) }]));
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
  return homes;
}
