import { existsSync, lstatSync, readFileSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { TRIAL_LABEL } from "../../../src/notify/slack/trial.ts";
import { slackManifest } from "../../../src/service/slack-manifest.ts";
import { APPROVER, OUTSIDER, QUICK, until, write } from "../../support/index.ts";
import { newcomer } from "./newcomer.ts";

const SCRIPTS = { scripts: { lint: "true", test: "true" } };
const files = { "package.json": JSON.stringify(SCRIPTS) };

test("from nothing, by flags, to a first night; and again, with nothing disturbed", async () => {
  const w = await newcomer({ files, github: true });
  w.emptyHome();
  w.logInToGh();
  const code = join(w.env.HOME, "code");
  await w.initRepo(join(code, "team/app"), { ...files, "pnpm-lock.yaml": "" });
  await w.initRepo(join(code, "notes"));
  const shell = { SLACK_BOT_TOKEN: w.slack.botToken, SLACK_APP_TOKEN: w.slack.appToken };
  Object.assign(w.env, shell, { TZ: "Asia/Singapore" });
  const flags = [...w.standIns, "--channel", w.slack.channel, "--approver", APPROVER, "--secrets", "file"];

  const first = w.json("init", w.repo, code, ...flags);
  const message = await until(() => w.slack.messages[0]);
  await w.slack.click(message, TRIAL_LABEL, OUTSIDER);
  await w.slack.click(message, TRIAL_LABEL, APPROVER);
  expect(await first).toMatchObject({
    added: [
      { name: "app", manager: "npm", checks: ["npm run lint", "npm test"] },
      { name: "app-2", manager: "pnpm", checks: ["pnpm run lint", "pnpm test"] },
    ],
    github: "owner",
    slack: { approvers: [APPROVER], to: w.slack.channel },
    service: "installed",
    next: expect.stringContaining("T18:00"),
  });
  expect([w.slack.buttonsOf(message), w.slack.textOf(message)]).toEqual([[], expect.stringContaining(APPROVER)]);
  expect(Object.keys(w.manager.loaded())).toHaveLength(2);
  expect(w.inHome("sereno.yaml")).toMatch(/^# yaml-language-server: \$schema=\.\/sereno\.schema\.json\n/);
  expect(w.inHome("sereno.yaml")).toMatch(/timezone: Asia\/Singapore\n.*# Found pnpm.*source: ~\/code\/team\/app\n/s);
  expect(JSON.parse(w.inHome("sereno.schema.json")).properties).toHaveProperty("repos");
  expect(w.inHome("secrets.env").trim().split("\n").sort()).toEqual(
    Object.entries({ GITHUB_TOKEN: w.github.token, ...shell })
      .map((pair) => pair.join("="))
      .sort(),
  );
  expect([w.home, join(w.home, "secrets.env")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  for (const name of Object.keys(shell)) delete w.env[name];
  const edited = `${w.inHome("sereno.yaml").replace("0 2 * * *", "0 4 * * *")}\n# Mine.\nconcurrency:   1\n`;
  write(join(w.home, "sereno.yaml"), edited);
  expect(await w.json("init", w.repo, code, ...flags, "--no-service")).toMatchObject({ added: [], github: "owner" });
  expect([w.inHome("sereno.yaml"), w.slack.messages.length]).toEqual([edited, 1]);
  expect((await w.json("init")).service).toBe("installed");
  expect((await w.json("init")).service).toBe("unchanged");
  expect((await w.json("run", "review", "app")).status).toBe("done");
});

test("on a terminal it leads through Slack, and learns the approver from the button", async () => {
  const w = await newcomer({ files, github: true });
  w.emptyHome();
  w.logInToGh();
  w.slack.setChannel(w.slack.channel, { member: false });
  const link = `https://team.example.invalid/archives/${w.slack.channel}\r`;
  const { on, child, screen } = w.inTerminal("init", ...w.standIns, "--secrets", "keychain");
  await on("Which repositories", "\r");
  await on("token from gh?", "\r");
  await on("on Slack?", "\r");
  await on("(xoxb-)", `${w.slack.appToken}\r`);
  await on("is an app token");
  await on("(xoxb-)", `${w.slack.botToken}\r`);
  await on("(xapp-)", `${w.slack.appToken}\r`);
  await on("Paste the channel's link", link);
  await on("not_in_channel");
  w.slack.setChannel(w.slack.channel);
  await on("Paste the channel's link", link);
  await on("Press its button");
  await w.slack.click(w.slack.messages[0], TRIAL_LABEL, OUTSIDER);
  await on(`(${OUTSIDER}) pressed it`, "\r");
  await on("Still waiting");
  await w.slack.click(w.slack.messages[0], TRIAL_LABEL, APPROVER);
  await on(`(${APPROVER}) pressed it`, "y");
  await on("Install the service?", "\r");
  await on("sereno status");
  expect((await child).exitCode).toBe(0);

  const page = new URL(await until(() => w.inBin("opened")));
  expect(JSON.parse(page.searchParams.get("manifest_json") ?? "")).toEqual(slackManifest);
  expect(parse(w.inHome("sereno.yaml")).slack).toMatchObject({ channel: w.slack.channel, approvers: [APPROVER] });
  const tokens = [w.github.token, w.slack.appToken, w.slack.botToken];
  expect(w.keychain()).toEqual(tokens);
  for (const token of tokens) expect(screen() + w.inHome("secrets.env") + w.inBin("security.log")).not.toContain(token);
});

test("on a terminal, a Slack token in the shell does not replace the saved one unasked", async () => {
  const w = await newcomer({ slack: true });
  const before = w.inHome("secrets.env");
  w.env.SLACK_BOT_TOKEN = "xoxb-of-another-app";
  const { on, child } = w.inTerminal("init", w.repo, "--no-service");
  await on("Slack is set up", "\r");
  await on("Replace the saved SLACK_BOT_TOKEN", "\r");
  await on("as it was");
  expect([(await child).exitCode, w.inHome("secrets.env")]).toEqual([0, before]);
});

test("the Keychain is read only for a token that is used, and a locked one is named", async () => {
  const w = await newcomer({ github: true, slack: true, repo: QUICK });
  await w.sereno("init", "--secrets", "keychain", "--no-service");
  expect(w.inHome("secrets.env")).toMatch(/^(\w+=keychain:[\w-]+\n){3}$/);
  await w.sereno("run", "command", "app");
  expect(w.slack.buttonsOf(w.slack.messages[0])).toContain("Approve");

  write(join(w.userBin, "security.log"), "");
  for (const command of ["status", "runs", "show", "diff", "schedule"])
    expect((await w.sereno(command)).exitCode).toBe(0);
  expect(w.inBin("security.log")).toBe("");

  w.env.GITHUB_TOKEN = w.github.tokenFor("approver");
  expect((await w.json("init", "--no-service")).github).toBe("approver");
  expect(w.keychain()).toEqual([w.env.GITHUB_TOKEN, w.slack.appToken, w.slack.botToken]);

  write(join(w.userBin, "locked"), "");
  expect((await w.sereno("doctor", "--quick")).stdout).toMatch(
    /✗ GitHub token +The Keychain cannot be read.*\n.*unlock/,
  );
  const before = w.inHome("secrets.env");
  expect(await w.sereno("init")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("--secrets file") });
  expect(w.inHome("secrets.env")).toBe(before);
});

test("beside a running serve, the press comes back and a decision is kept, whichever of them hears it", async () => {
  const w = await newcomer({ slack: true, repo: QUICK });
  await w.serve();
  const proposal = await until(() => w.slack.messages[0]);
  const init = w.json("init", "--approver", APPROVER, "--approver", "U0SECOND", "--no-service");
  const message = await until(() => w.slack.messages[1]);
  // The stand-in gives clicks to its connections in turn: serve, init, serve.
  await w.slack.click(message, TRIAL_LABEL, OUTSIDER);
  await w.slack.click(proposal, "Approve", APPROVER);
  await w.slack.click(message, TRIAL_LABEL, "U0SECOND");
  expect((await init).slack.approvers).toEqual([APPROVER, "U0SECOND"]);
  await until(async () => (await w.branches()).length === 1);
});

test("with neither Slack nor GitHub it adds to a file as people write one", async () => {
  const w = await newcomer({ files });
  const real = join(w.root, "dotfiles.yaml");
  write(
    join(w.home, "sereno.yaml"),
    "\ufeff# Mine.\r\ndefaults:\r\n    sandbox: off # for now\r\nrepos: # none yet\r\n",
  );
  renameSync(join(w.home, "sereno.yaml"), real);
  symlinkSync(real, join(w.home, "sereno.yaml"));
  w.logInToGh();
  const result = await w.json("init", w.repo, "--schedule", "30 3 * * 1-5", "--timezone", "Europe/Kyiv");
  expect([result.service, result.github, result.slack, w.inHome("secrets.env")]).toEqual([
    "installed",
    undefined,
    undefined,
    "",
  ]);
  expect(lstatSync(join(w.home, "sereno.yaml")).isSymbolicLink()).toBe(true);
  const text = readFileSync(real, "utf8");
  expect(text).toMatch(/# Mine\.\r\ndefaults:\r\n {4}sandbox: off # for now\r\n.*# none yet/s);
  expect(parse(text)).toMatchObject({
    timezone: "Europe/Kyiv",
    repos: { app: { routines: { review: { schedule: "30 3 * * 1-5" } } } },
  });
});

test("what is missing or wrong is named, and Slack is not written down until its button has come back", async () => {
  const w = await newcomer({ files });
  w.emptyHome();
  const fails = async (exitCode: number, words: RegExp, ...args: string[]) =>
    expect(await w.sereno("init", ...w.standIns, ...args)).toMatchObject({
      exitCode,
      stderr: expect.stringMatching(words),
    });
  await Promise.all([
    fails(2, /No repository was named/),
    fails(2, /nowhere does not exist/, "nowhere"),
    fails(
      2,
      /timezone.*\n.*schedule.*\n.*channel/,
      w.repo,
      "--timezone",
      "Mars",
      "--schedule",
      "2am",
      "--channel",
      "#x",
    ),
  ]);
  expect(existsSync(w.home)).toBe(false);
  await fails(2, /needs SLACK_BOT_TOKEN/, w.repo, "--approver", APPROVER);
  Object.assign(w.env, { SLACK_BOT_TOKEN: w.slack.botToken, SLACK_APP_TOKEN: w.slack.appToken });
  await fails(2, /needs an approver/, "--channel", w.slack.channel);
  await fails(1, /No approver's press came back.*\n.*Interactivity/, "--approver", APPROVER, "--wait", "1ms");
  expect([parse(w.inHome("sereno.yaml")).slack, w.manager.loaded()]).toEqual([{ apiUrl: w.slack.url }, {}]);
  expect(w.slack.buttonsOf(w.slack.messages[0])).toEqual([]);
});
