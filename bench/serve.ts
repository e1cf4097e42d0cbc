// `serve`: how soon a click is acted on, and how much memory it keeps.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Home } from "../src/store/home.ts";
import type { RunStore } from "../src/store/run.ts";
import { APPROVER, DAY, QUICK, until } from "../test/support/world.ts";
import { median, millis, type Settings, table, verdict } from "./measure.ts";
import { inWorld, ONE_UPDATE } from "./world.ts";

const REPOSITORIES = 50;
const NIGHTS = 20;
const IDLE_MS = 40_000;

/** Each round has a new `serve`, so each click is its first and slowest. */
export async function click({ rounds = 3 }: Settings): Promise<string> {
  const taken: number[] = [];
  for (let round = 0; round < rounds; round += 1) {
    await inWorld({ ...ONE_UPDATE, slack: true, github: true }, async (world) => {
      await world.sereno("tick");
      await world.serve();
      const start = performance.now();
      const clicked = world.slack.click(world.slack.messages[0], "Approve", APPROVER);
      await until(() => world.remote.pulls.length > 0, "the pull request", 5);
      taken.push(performance.now() - start);
      await clicked;
    });
  }
  return table(
    "From the click to the pull request",
    ["Median", "Slowest", "Target", "Result"],
    [[millis(median(taken)), millis(Math.max(...taken)), "Under 1 s", verdict(median(taken) < 1000)]],
  );
}

/** One repository in ten proposes a change each night, and one of those is approved by a click and gets a pull request. */
export function serve(): Promise<string> {
  return inWorld({ slack: true, github: true, movableClock: true }, async (world) => {
    const routines = { command: { command: "date > note.txt" } };
    const approved = { ...QUICK, source: world.repo, routines, slack: { channel: "C0CLICKED" } };
    const repos = { app: approved };
    world.slack.setChannel(approved.slack.channel, {});
    for (let index = 1; index < REPOSITORIES; index += 1) {
      const source = await world.initRepo(join(world.root, "code", `app-${index}`));
      repos[`app-${index}`] = {
        source,
        ...(index % 10 === 0 ? QUICK : { routines: { command: { command: "true" } } }),
      };
    }
    world.configure({ config: { repos: {} } });
    const { child } = await world.serve();
    const home = new Home(world.home);
    const idle = async (): Promise<number> => {
      await sleep(IDLE_MS);
      return (Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
    };
    const sizes = new Map([[0, await idle()]]);
    world.configure({ config: { repos } });
    for (let night = 1; night <= NIGHTS; night += 1) {
      const runs = night * REPOSITORIES;
      await until(() => [...home.runs()].length >= runs && home.openRuns().every(isAtRest), `night ${night}`, 1000);
      const asking = await until(() =>
        world.slack.messages.find(
          (message) => message.channel === approved.slack.channel && world.slack.buttonsOf(message).length > 0,
        ),
      );
      await world.slack.click(asking, "Approve", APPROVER);
      await until(() => world.remote.pulls.length === night, `pull request ${night}`);
      await world.remote.merge(night);
      if (runs === 200 || night === NIGHTS) sizes.set(runs, await idle());
      world.travel(DAY);
    }
    const [, early = 0, late = 0] = sizes.values();
    return table(
      "Memory of an idle `serve`",
      [...[...sizes.keys()].map((runs) => `After ${runs} runs`), "Under 100 MB", "Flat (within 10% from 200 runs on)"],
      [
        [
          ...[...sizes.values()].map((size) => `${size.toFixed(0)} MB`),
          verdict(Math.max(...sizes.values()) < 100),
          verdict(late <= 1.1 * early),
        ],
      ],
    );
  });
}

function isAtRest(run: RunStore): boolean {
  const { ending, waiting } = run.checkpoint.read();
  if (ending?.status === "failed") throw new Error(`${run.id} failed: ${ending.why?.message}`);
  return Boolean(ending ?? waiting);
}
