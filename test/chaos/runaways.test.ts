// Checks and routines that do not stop, or do not stop talking.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { QUICK, until } from "../support/world.ts";
import { type Night, quick, withNight } from "./rig/night.ts";
import { figure, LONG, WHOLE } from "./rig/scale.ts";

const BRIEFLY = { limits: { time: WHOLE ? "20s" : "3s" } };

async function expectStopped(n: Night) {
  expect((await n.sereno("tick")).exitCode).toBe(1);
  await n.noOrphans();
  expect(n.runs()).toMatchObject([{ status: "failed", proposals: [] }]);
  expect(n.slack.messages.map(n.slack.textOf)).toEqual([expect.stringContaining("of working time")]);
}

test.runIf(WHOLE).for(["on", "off"])("a check that hangs is stopped, with the sandbox %s", LONG, (sandbox) =>
  withNight({ repo: { ...quick(BRIEFLY), sandbox, checks: ["trap '' TERM; sleep 600 & sleep 600"] } }, async (n) => {
    await expectStopped(n);
    expect(n.runs()[0].work.checks).toMatchObject([{ exitCode: null }]);
  }),
);

const FORKS = [
  { sandbox: "on", check: "setsid sleep 600 & (nohup sleep 600 &); sleep 600 & true" },
  { sandbox: "off", check: "(trap '' TERM; sleep 600 &); sleep 600 & true" },
];

test.for(FORKS.slice(WHOLE ? 0 : 1))("a check that forks leaves nothing, with the sandbox $sandbox", LONG, (fork) =>
  withNight({ repo: { ...QUICK, sandbox: fork.sandbox, checks: [fork.check] } }, async (n) => {
    await n.ask();
    await n.noOrphans();
    expect(n.runs()[0].work.checks).toMatchObject([{ exitCode: 0 }]);
  }),
);

const BYTES = WHOLE ? 2 ** 31 : 2 ** 28;
const FLOODS = [
  { sandbox: "on", source: "yes a line of output" },
  { sandbox: "off", source: "cat /dev/zero" },
];

test.for(FLOODS.slice(0, WHOLE ? 2 : 1))("a check that floods its output with $source", LONG, ({ sandbox, source }) =>
  withNight({ repo: { ...QUICK, sandbox, checks: [`${source} | head -c ${BYTES}`] } }, async (n) => {
    n.plan({ memory: true });
    await n.ask();
    const peaks = String(n.noted("memory"))
      .trim()
      .split("\n")
      .map((kilobytes) => Math.round(Number(kilobytes) * 1.024e-3));
    figure(`${BYTES} bytes from ${source}, sandbox ${sandbox}: the run's process and the tick peaked at ${peaks} MB`);
    expect(peaks).toHaveLength(2);
    expect(Math.max(...peaks)).toBeLessThan(150);
    const logs = join(n.runs()[0].folder, "logs");
    expect(Math.max(...readdirSync(logs).map((name) => statSync(join(logs, name)).size))).toBeLessThan(2 ** 21);
  }),
);

test("a routine that loops for ever in execute is stopped at its limit", LONG, () =>
  withNight({ repo: { routines: { spin: { limits: { time: "3s" } } } } }, async (n) => {
    n.routine("spin", `export default { name: "spin", version: 1, async execute() { for (;;); } };`);
    await expectStopped(n);
  }),
);

const TOPS = ["for (;;);", "process.exit(0);", "await new Promise(() => setInterval(() => {}, 1000));"];

test.for(TOPS.slice(0, WHOLE ? 3 : 1))("a routine that begins with %s holds up no other", LONG, (top) =>
  withNight({ repo: { ...QUICK, routines: { spin: {}, ...QUICK.routines } } }, async (n) => {
    const begun = join(n.root, "begun");
    n.routine("spin", `import { writeFileSync } from "node:fs"; writeFileSync("${begun}", ""); ${top}`);
    n.plan({ hurry: true });
    const tick = n.sereno("tick");
    await until(() => existsSync(begun));
    if (!top.includes("exit")) tick.kill("SIGUSR2");

    expect(await tick).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("spin.ts") });
    await n.noOrphans();
    expect(n.runs()).toMatchObject([{ checkpoint: { routine: "command" }, proposals: [{ status: "pending" }] }]);
    expect(n.slack.messages.filter((message) => n.slack.textOf(message).includes("spin.ts"))).toHaveLength(1);
  }),
);
