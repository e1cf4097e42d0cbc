import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { QUICK, world, write } from "../support/index.ts";

function expectRefusal({ exitCode, all }, message) {
  expect(all).toMatch(message);
  expect(all).not.toMatch(/\n\s+at /);
  expect(exitCode).toBe(2);
}

test("bad config names its line, cause and remedy, and changes nothing", async () => {
  const w = await world();
  const repo = (rest) => `repos:\n  app:\n    source: ${w.repo}\n${rest}`;
  for (const [yaml, message] of [
    ["owner: me\ntimezone: Asia/Singapur\n", /sereno\.yaml:2: timezone .*Asia\/Singapur.*\nUse an IANA name/],
    [repo('    routines:\n      review: { schedule: "0 2 30 2 *" }\n'), /sereno\.yaml:5: schedule never fires/],
    [
      repo("    routines:\n      review:\n        maxUpdate: 3\n"),
      /sereno\.yaml:6: maxUpdate is not a known key\. Did you mean "maxUpdates"/,
    ],
    [
      repo("    routines:\n      reveiw:\n"),
      /sereno\.yaml:5: there is no routine named "reveiw"\. Did you mean "review"/,
    ],
    ["repos:\n  app:\n    source: /nowhere/app\n", /sereno\.yaml:3: \/nowhere\/app does not exist/],
    [`slack: { approvers: [U012AB3CD] }\n${repo("")}`, /sereno\.yaml:1: .*no SLACK_BOT_TOKEN\.\nPut .*secrets\.env/],
  ]) {
    write(join(w.home, "sereno.yaml"), yaml);
    expectRefusal(await w.sereno("tick"), message);
    expect(readdirSync(w.home).sort()).toEqual(["secrets.env", "sereno.yaml"]);
  }
});

test("bad usage is refused in one message", async () => {
  const w = await world({ repo: QUICK });
  w.routine("broken", "export default {{");
  const cases = [
    [["run", "review", "/nowhere"], /\/nowhere does not exist/],
    [["run", "review", w.bin], /is not in a git repository/],
    [["run", "review", "ap"], /Did you mean "app"/],
    [["run", "review", "app", "--set", "maxUpdates=many"], /maxUpdates must be a number/],
    [["run", "broken", "app"], /broken\.ts could not be loaded/],
    [["show", "zzz"], /No run's id contains "zzz"/],
    [["schedule", "--at", "2027-02-30T00:00Z"], /2027-02-30/],
    [["pause", "--until", "2001-01-01"], /has already passed/],
    [["aprove"], /Did you mean approve/],
  ];
  for (const [args, message] of cases) expectRefusal(await w.sereno(...args), message);
  expect(existsSync(join(w.home, "state"))).toBe(false);
  expect(await w.json("show", "zzz")).toEqual({ error: { message: expect.any(String), remedy: expect.any(String) } });
});

test("a broken manifest names its line, and the same command works once it is mended", async () => {
  const w = await world({ files: { "package.json": '{\n  "name": "app",\n  "dependencies": {,}\n}\n' }, slack: true });
  expectRefusal(await w.sereno("run", "review", "app"), /package\.json:3/);
  const mended = await w.commit({ "package.json": '{ "name": "app" }\n' });
  expect(await w.json("run", "review", "app")).toMatchObject({ status: "done", startCommit: mended });
  expect(w.slack.messages).toEqual([]);
});

test.runIf(process.platform === "linux")(
  "with no sandbox the run lists what it would do, runs nothing, and gives every remedy",
  async () => {
    const w = await world();
    const ran = join(w.root, "ran");
    w.configure({ repo: { sandbox: "on", routines: { command: { command: `touch ${ran} note.txt` } } } });
    const programs = (
      await execa("sh", ["-c", "for name in git sh bash touch sleep; do which $name; done"])
    ).stdout.split("\n");
    for (const path of [...programs, process.execPath])
      symlinkSync(path, join(w.bin, path.slice(dirname(path).length)));
    w.env.PATH = w.bin;

    const { exitCode, stdout } = await w.sereno("run", "command", "app");
    expect(stdout).toMatch(/Would run touch[\s\S]*bubblewrap[\s\S]*--no-sandbox/);
    expect([exitCode, existsSync(ran)]).toEqual([1, false]);
    expect((await w.sereno("run", "command", "app", "--no-sandbox")).stdout).toMatch(/Sandbox +off/);
    expect(existsSync(ran)).toBe(true);
  },
);

test("state of a newer format is refused untouched", async () => {
  const w = await world({ repo: QUICK });
  write(join(w.home, "state", "format.json"), '{"format":999}');
  for (const command of ["tick", "status", "runs"])
    expectRefusal(await w.sereno(command), /format 999.*\nUpgrade sereno/);
  expect(readdirSync(join(w.home, "state"))).toEqual(["format.json"]);
  expect(readFileSync(join(w.home, "state", "format.json"), "utf8")).toBe('{"format":999}');
});
