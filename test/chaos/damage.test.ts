// Truncated and hand-edited state files.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { APPROVER, DAY, write } from "../support/world.ts";
import { type Night, withNight } from "./rig/night.ts";
import { LONG, some } from "./rig/scale.ts";

const DAMAGE: Record<string, (text: string) => string> = {
  truncated: (text) => text.slice(0, text.length >> 1),
  "edited to the wrong shape": () => '{ "runs": "none" }\n',
};

const OF_A_RUN = ["checkpoint", "work", "spent", "report-1", "proposals", "notices"];
const OF_THE_HOME = ["alerts", "notices", "pauses", "presses", "grants/grants", "queues/queues", "series"];
const cases = (files: string[]) => files.flatMap((file) => Object.keys(DAMAGE).map((how) => ({ file, how })));

function damage(path: string, change: (text: string) => string) {
  const whole = readFileSync(path, "utf8");
  write(path, change(whole));
  return { whole, broken: change(whole) };
}

const noticesOf = (n: Night, path: string) =>
  n.slack.messages.filter((message) => n.slack.textOf(message).includes(`${basename(path)} is damaged`));

async function expectSetAside(n: Night, path: string, broken: string) {
  expect(await n.sereno("tick")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`${path} is damaged`) });
  expect((await n.sereno("tick")).all).toBe("");
  expect(readFileSync(`${path}.damaged`, "utf8")).toBe(broken);
  expect(noticesOf(n, path)).toHaveLength(1);
  expect(await n.sereno("status")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(basename(path)) });
}

test.for(some(cases(OF_A_RUN), 1))("a run's $file file, $how, stops that run alone", LONG, ({ file, how }) =>
  withNight({}, async (n) => {
    await n.ask();
    const [{ id, folder }] = n.runs();
    const path = join(folder, `${file}.json`);
    const { whole, broken } = damage(path, DAMAGE[how]);
    await expectSetAside(n, path, broken);
    await n.expectNothingLeft();

    if (how === "truncated") {
      n.travel(DAY);
      expect((await n.sereno("tick")).exitCode).toBe(0);
      const next = await n.json("show");
      expect(next).toMatchObject({ id: expect.not.stringContaining(id), status: "waiting" });
      expect(next.notices[0]).toMatchObject({ kind: "proposal", status: "sent" });
    } else {
      write(path, whole);
      n.approve();
      await n.sereno("resume", id);
      expect([n.runs()[0].status, n.remote.pulls.length]).toEqual(["done", 1]);
    }
  }),
);

test.for(some(cases(OF_THE_HOME), 1))("the home's $file file, $how, stops nothing", LONG, ({ file, how }) =>
  withNight({}, async (n) => {
    await n.ask();
    const [repo] = readdirSync(join(n.state, "repos"));
    const path =
      file === "series" ? join(n.state, "repos", repo, "series/command.json") : join(n.state, `${file}.json`);
    if (file !== "series") write(path, "[]");
    await expectSetAside(n, path, damage(path, DAMAGE[how]).broken);
    n.approve();
    await n.tickUntil(n.isOver);
    expect([n.runs().map(({ status }) => status), n.remote.pulls.length]).toEqual([["done"], 1]);
  }),
);

test("a truncated summary of the morning stops no notice", LONG, () =>
  withNight({}, async (n) => {
    const slack = { approvers: [APPROVER], channel: n.slack.channel, apiUrl: n.slack.url, summary: true };
    n.configure({ config: { slack } });
    await n.ask();
    const [summary] = n.slack.messages;
    const [asking] = n.slack.thread(summary);
    const path = join(
      n.state,
      "mornings",
      readdirSync(join(n.state, "mornings")).find((name) => name.endsWith(".json")),
    );
    const { broken } = damage(path, DAMAGE.truncated);
    n.slack.reply(summary, APPROVER, "approve app");
    await n.tickUntil(n.isOver);

    expect(readFileSync(`${path}.damaged`, "utf8")).toBe(broken);
    expect(noticesOf(n, path)).toHaveLength(1);
    expect(n.runs()).toMatchObject([{ status: "done", isOpen: false }]);
    expect(n.slack.textOf(asking)).toContain(n.runs()[0].proposals[0].result.url);
    expect(n.desktop()).toEqual([]);
  }),
);

test("a truncated index, a truncated format, an editor's BOM and CRLF, and a forged approval", LONG, () =>
  withNight({}, async (n) => {
    await n.ask();
    const [{ id, folder }] = n.runs();
    damage(join(n.state, "runs.index"), DAMAGE.truncated);
    damage(join(folder, "checkpoint.json"), (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`);
    expect(await n.json("show", id.slice(-6))).toMatchObject({ id, status: "waiting" });

    const format = join(n.state, "format.json");
    const { whole } = damage(format, DAMAGE.truncated);
    expect(await n.sereno("tick")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('{"format":1}') });
    expect(n.desktop()).toEqual([expect.stringContaining("format.json is damaged")]);
    write(format, whole);

    damage(join(folder, "proposals.json"), (text) => text.replace('"pending"', '"approved"'));
    await n.tickUntil(n.isOver);
    expect(n.runs()[0].proposals).toMatchObject([{ status: "failed", reason: expect.stringContaining("not the one") }]);
    await n.expectNothingLeft();
  }),
);
