import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { parse } from "plist";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { nextSlot } from "../../src/schedule/period.ts";
import { serviceName, stableNode } from "../../src/service/machine.ts";
import { serviceFiles } from "../../src/service/service.ts";
import { slackManifest } from "../../src/service/slack-manifest.ts";
import { AWKWARD, machine, put, scratch, spec } from "./example.ts";

const tickAgent = (changes, on = machine) => parse(serviceFiles("launchd", { ...spec, ...changes }, on)[0].text);

test("launchd/ holds the files as install writes them", async () => {
  for (const { path, text } of serviceFiles("launchd", spec, machine)) {
    await expect(text).toMatchFileSnapshot(`../../launchd/${basename(path)}`);
  }
});

test("the tick agent starts on schedule, at login and every five minutes, from any path", () => {
  const home = `/Users/owner/${AWKWARD}`;
  expect(tickAgent({ home })).toMatchObject({
    ProgramArguments: [`${home}/service/sereno-service`, machine.node, spec.script, "tick", "--home", home],
    StartCalendarInterval: [{ Hour: 2, Minute: 0 }],
    StartInterval: 300,
    RunAtLoad: true,
  });
});

test("with no schedule there is no calendar, and a frequent one stays short", () => {
  expect(tickAgent({ schedules: [] })).not.toHaveProperty("StartCalendarInterval");
  expect(tickAgent({ schedules: [{ cron: "*/20 * * * *", timezone: "UTC" }] }).StartCalendarInterval).toEqual([
    { Minute: 0 },
    { Minute: 20 },
    { Minute: 40 },
  ]);
});

test("launchd's calendar has the slot, whatever the system's zone and the season", () => {
  const zone = fc.constantFrom(
    "UTC",
    "Europe/Madrid",
    "America/New_York",
    "Asia/Kathmandu",
    "Pacific/Kiritimati",
    "Pacific/Pago_Pago",
    "Australia/Lord_Howe",
  );
  const property = fc.property(
    zone,
    zone,
    fc.nat(59),
    fc.integer({ min: 4, max: 23 }),
    fc.nat(360),
    (timezone, system, minute, hour, day) => {
      const schedule = { cron: `${minute} ${hour} * * *`, timezone };
      const { firesAt } = nextSlot(schedule, new Date(machine.now.getTime() + day * 86_400_000));
      const [Hour, Minute] = new Date(firesAt).toLocaleTimeString("en-GB", { timeZone: system }).split(":").map(Number);
      const agent = tickAgent({ schedules: [schedule] }, { ...machine, timezone: system });
      expect(agent.StartCalendarInterval).toContainEqual({ Hour, Minute });
    },
  );
  fc.assert(property, { seed: 5, numRuns: 60 });
});

test("only PATH, certificates and proxies without a login are written", () => {
  const env = {
    PATH: "/code/node_modules/.bin:/npm/run-script/lib/node-gyp-bin:.::/tools:/bin:/tools",
    HTTPS_PROXY: "http://owner:hunter2@proxy.example:8080",
    http_proxy: "http://proxy.example:8080",
    NODE_EXTRA_CA_CERTS: "/certs/owner@work.pem",
    GITHUB_TOKEN: "hunter2",
  };
  expect(tickAgent({ env }).EnvironmentVariables).toEqual({
    PATH: "/tools:/bin:/usr/bin:/usr/sbin:/sbin",
    http_proxy: env.http_proxy,
    NODE_EXTRA_CA_CERTS: env.NODE_EXTRA_CA_CERTS,
  });
  expect(JSON.stringify(serviceFiles("systemd", { ...spec, env }, machine))).not.toContain("hunter2");
});

test.skipIf(spawnSync("systemd-analyze", ["--version"]).error)("systemd accepts the units without a warning", () => {
  const folder = scratch();
  const schedules = [
    ...spec.schedules,
    { cron: "7,37 */6 * * 1-5", timezone: "europe/madrid" },
    { cron: "* * * * *", timezone: "UTC" },
  ];
  const awkward = { ...spec, schedules, home: join(folder, AWKWARD), env: { PATH: `/${AWKWARD}` } };
  const units = serviceFiles("systemd", awkward, { ...machine, configHome: folder }).slice(0, -1);
  const paths = units.map(({ path, text }) => put(path, text, 0o644));
  const env = { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder };
  expect(spawnSync("systemd-analyze", ["--user", "verify", ...paths], { env, encoding: "utf8" })).toMatchObject({
    status: 0,
    stderr: "",
  });
  expect(units[0].text).toContain(
    String.raw`"tick" "--home" "${folder}/R&D <100%%> $$HOME $$${"{x}"} %%h \"it's\" \\ é"`,
  );
  expect(units[2].text).toContain(
    "OnCalendar=*-*-* 02:00:00 Asia/Singapore\nOnCalendar=*-*-* 00,06,12,18:07,37:00 Europe/Madrid\n",
  );
});

test("each home has one name, by whichever path it is reached", () => {
  const folder = scratch();
  mkdirSync(join(folder, "real"));
  symlinkSync("real", join(folder, "link"));
  const name = (home) => serviceName(join(folder, home), { ...machine, userHome: folder });
  expect(name(".sereno/")).toBe("sereno");
  expect(name("link/a")).toBe(name("real/a"));
  expect(name("real/a")).not.toBe(name("real/b"));
});

test("Homebrew's node is named by the link that an upgrade keeps", () => {
  const brew = scratch();
  const node = put(join(brew, "Cellar/node@22/22.1.0/bin/node"), "");
  expect(stableNode(node)).toBe(node);
  mkdirSync(join(brew, "opt"));
  symlinkSync("../Cellar/node@22/22.1.0", join(brew, "opt/node@22"));
  expect(stableNode(node)).toBe(join(brew, "opt/node@22/bin/node"));
});

test("slack-app-manifest.yaml is the manifest", () => {
  expect(parseYaml(readFileSync(new URL("../../slack-app-manifest.yaml", import.meta.url), "utf8"))).toEqual(
    slackManifest,
  );
});
