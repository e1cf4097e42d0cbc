// Every command and page, on a new home and on a very old one.
import { join } from "node:path";
import { putManagers } from "../test/service/managers.ts";
import { type World, write } from "../test/support/world.ts";
import { NOTES, startPage, visit } from "../test/web/site.ts";
import { leaveWaiting } from "./history.ts";
import { type Homes, makeHomes, SIZES } from "./homes.ts";
import { compare, measure, millis, type Sample, type Settings, table, times, verdict } from "./measure.ts";
import { Spans } from "./spans.ts";
import { inWorld, ONE_UPDATE, sereno } from "./world.ts";

const ON_TERMINAL = ", on a terminal";
/** RUN is a run that waits, with a change, checks and files. */
const LOOKS = [
  ...["status", "status --json", `status${ON_TERMINAL}`, "runs", "runs app-0-", "runs no-such"],
  ...["show", "show RUN", `show RUN${ON_TERMINAL}`, "diff RUN", "logs RUN", "replay RUN"],
  ...["schedule", "work status", "queue --status", "grant", "--help", "--version"],
];
const TABS = ["", "/diff", "/logs", "/timeline", "/files"].map((tab) => `runs/RUN${tab}`);
const PAGES = ["", "nights", "nights/RUN", ...TABS];
const NEW_CHANGE = "run command app-0 --again --set command=date>>night.txt";
/** One round. RUN is the run that was last started. */
const ACTS = [
  ...[NEW_CHANGE, "approve RUN", NEW_CHANGE, "reject RUN", "run notes app-0 --again", "answer RUN yes"],
  ...["approve RUN --proposal gate", "revise RUN no", "resume RUN", "stop RUN"],
  ...["work new priority app-0 --scope feature --again", "run review app-0 --dry-run", "queue app-0 --dry-run"],
  ...["grant queue app-0 --effects merge --for 1d --max 1", "revoke", "pause --until 2999-01-01", "pause --end"],
  ...["init --yes --no-service", "install", "doctor app-0 --quick", "uninstall"],
];

interface Bench {
  world: World;
  homes: Homes;
  settings: Settings;
  /** By home. */
  latest: Map<string, string>;
}

export function home(settings: Settings): Promise<string> {
  return inWorld({ ...ONE_UPDATE, slack: true, github: true }, async (world) => {
    putManagers(world.env.HOME);
    world.env.PATH = `${join(world.env.HOME, "bin")}:${world.env.PATH}`;
    const bench = { world, homes: await makeHomes(world), settings, latest: new Map() };
    const { young, wide, waiting } = bench.homes;
    const idleTable = await idle(bench);
    for (const path of [young, wide]) write(join(path, "routines", "notes.ts"), NOTES);
    const actsTable = await acts(bench);
    for (const path of [young, wide]) {
      for (const words of ["run notes app-0 --again", "answer RUN yes", "approve RUN", "tick"])
        await take(bench, path, words);
    }
    leaveWaiting(wide, 10, waiting);
    // Printed here, since deleting 100,000 runs can take minutes.
    console.log([idleTable, await looks(bench), await pages(bench), actsTable].join("\n"));
    return "";
  });
}

async function take({ world, settings, latest }: Bench, path: string, line: string): Promise<Sample> {
  const words = line.replace(ON_TERMINAL, "").replace("RUN", latest.get(path) ?? "");
  const command = sereno(world, "--home", path, ...words.split(" "));
  const sample = await measure({ ...command, terminal: line.endsWith(ON_TERMINAL) }, settings);
  if (/^run .* --again/.test(line)) latest.set(path, (await world.json("--home", path, "show")).id);
  return sample;
}

function bare({ world, settings }: Bench, terminal = false): Promise<Sample> {
  return measure({ ...sereno(world), argv: [process.execPath, "-e", "0"], terminal }, settings);
}

const against = (ms: number, node: number): string => `${millis(ms)}, ${times(ms / node)} ${verdict(ms <= 4 * node)}`;
const named = (line: string): string => line.replace(/^[^,]*/, "`$&`");

async function idle(bench: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const words of ["tick", "status"]) {
    const on = (size: "young" | "old" | "wide") => () => take(bench, bench.homes[size], words);
    await on("young")();
    const { node, young, old, wide } = await compare(
      { node: () => bare(bench), young: on("young"), old: on("old"), wide: on("wide") },
      bench.settings.rounds ?? 15,
    );
    const [overNode, overYoung] = [old.ms / node.ms, old.ms / young.ms];
    rows.push([
      named(words),
      ...[node, young, old].map(({ ms }) => millis(ms)),
      `${times(overNode)} ${verdict(overNode <= 3)}`,
      `${times(overYoung)} ${verdict(overYoung <= 1.2)}`,
      millis(wide.ms),
    ]);
  }
  const targets = ["Against Node (at most 3×)", "Against 100 runs (at most 1.2×)"];
  const head = ["Command", "`node -e 0`", "100 runs", "100,000 runs", ...targets, "With 200 repositories"];
  return table("An idle home", head, rows);
}

async function looks(bench: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const line of LOOKS) {
    const on = (path: string) => () => take(bench, path, line);
    await on(bench.homes.young)();
    const { node, young, wide } = await compare(
      { node: () => bare(bench, line.endsWith(ON_TERMINAL)), young: on(bench.homes.young), wide: on(bench.homes.wide) },
      bench.settings.rounds ?? 7,
    );
    rows.push([named(line), millis(node.ms), against(young.ms, node.ms), against(wide.ms, node.ms)]);
  }
  return table("Commands that only look (at most 4× a bare Node)", ["Command", "`node -e 0`", ...SIZES], rows);
}

/** Each round starts a new server, so that no page is helped by an earlier visit to it. Always wall-clock time. */
async function pages(bench: Bench): Promise<string> {
  const { world, homes, settings, latest } = bench;
  const rounds = settings.rounds ?? 5;
  const { node } = await compare({ node: () => bare({ ...bench, settings: { ...settings, cpu: false } }) }, rounds);
  const spans = new Spans();
  for (let round = 0; round < rounds; round += 1) {
    for (const path of [homes.young, homes.wide]) {
      const { child, link } = await spans.time("`web`, until its link", path, () =>
        startPage(world, "--home", path, "web"),
      );
      const site = await visit(link);
      for (const page of PAGES) {
        const get = () => site.get(page.replace("RUN", latest.get(path) ?? ""));
        const { status, text } = await spans.time(`\`/${page}\``, path, get);
        if (status !== 200 || text.includes('role="alert"')) throw new Error(`/${page} failed:\n${text}`);
      }
      child.kill();
      await child;
    }
  }
  const rows = spans.rows((ms) => against(ms, node.ms));
  return table(`Pages, at the first visit (at most 4× a bare Node's ${millis(node.ms)})`, ["Page", ...SIZES], rows);
}

async function acts(bench: Bench): Promise<string> {
  const spans = new Spans();
  for (let round = 0; round < (bench.settings.rounds ?? 3); round += 1)
    for (const path of [bench.homes.young, bench.homes.wide])
      for (const line of ACTS)
        spans.add(named(line.replace(/ --(again|set|scope|effects).*/, "")), path, (await take(bench, path, line)).ms);
  return table("Commands that act", ["Command", ...SIZES], spans.rows(millis));
}
