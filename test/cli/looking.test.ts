import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fillHome } from "../../bench/history.ts";
import { Home } from "../../src/store/home.ts";
import { QUICK, world, write } from "../support/index.ts";
import { newcomer } from "./setup/newcomer.ts";

test("of many repositories, status lists ten quiet runs and every one that failed, is damaged or is late", async () => {
  const command = { command: "true" };
  const w = await world({ repo: { routines: { command } } });
  await w.sereno("tick");
  const repos = Object.fromEntries(Array.from({ length: 15 }, (_, n) => [`app-${n}`, { source: `/nowhere/${n}` }]));
  const defaults = { routines: { command } };
  const { timezone } = (await w.json("schedule"))[0];
  const path = `${w.root}/many`;
  write(`${path}/sereno.yaml`, JSON.stringify({ timezone, defaults, repos }));
  fillHome(path, 2, w.home);
  const status = () => w.json("status", "--home", path);
  const calm = await status();
  expect([calm.runs.length, calm.leftOut, calm.overdue]).toEqual([10, 5, []]);

  const home = new Home(path);
  const [failed, damaged, late] = [...home.runs()]
    .slice(0, 15)
    .filter(({ id }) => calm.runs.every((run) => run.id !== id));
  failed.checkpoint.update(({ ending }) => Object.assign(ending, { status: "failed" }));
  write(damaged.checkpoint.path, readFileSync(damaged.checkpoint.path).subarray(0, -5));
  const { repo } = late.checkpoint.read();
  home.series(repo, "command").update((entries) => entries.pop());
  const { runs, leftOut, overdue } = await status();
  expect(
    runs
      .filter((run) => run.status === "failed")
      .map(({ id }) => id)
      .sort(),
  ).toEqual([failed.id, damaged.id].sort());
  expect([leftOut, overdue]).toMatchObject([3, [{ repo: repo.name }]]);
  expect((await w.sereno("status", "--home", path)).stdout).toContain("3 more runs ended with no failure");
});

test("lines break between words on a terminal, never inside a command, and not at all in a pipe", async () => {
  const message = "Write down what the night found, in a sentence that is far too long for one narrow line";
  const w = await newcomer({ repo: { ...QUICK, routines: { command: { ...QUICK.routines.command, message } } } });
  const { id } = await w.json("run", "command", "app");
  w.screenSize.columns = 50;
  const words = (text: string) => text.trim().split(/\s+/);
  for (const args of [["show"], ["status"], ["run", "no-such-routine", "app"]]) {
    const { child, screen } = w.inTerminal(...args);
    const [piped] = await Promise.all([w.sereno(...args), child]);
    expect(words(screen())).toEqual(words(piped.all));
    expect(piped.all).toMatch(/^.{51,} .*$/m);
    expect(
      screen()
        .split("\r\n")
        .filter((line) => line.length > 50 && words(line).length > 3),
    ).toEqual([]);
    if (args[0] === "show") expect(screen()).toContain(`sereno approve ${id.slice(-6)}`);
  }
});
