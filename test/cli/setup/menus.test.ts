// The turns of init's dialogue that a first, smooth set-up does not take.
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { TRIAL_LABEL } from "../../../src/notify/slack/trial.ts";
import { APPROVER, until } from "../../support/index.ts";
import { newcomer } from "./newcomer.ts";

const DOWN = "\u001b[B";
const files = { "package.json": JSON.stringify({ scripts: { test: "true" } }) };

test("a repository is typed, a token pasted, Slack and the service declined; Ctrl-C keeps it all", async () => {
  const w = await newcomer({ files, github: true });
  w.emptyHome();
  w.logInToGh();
  w.env.GITHUB_TOKEN = "a-revoked-token";
  const { on, child } = w.inTerminal("init", ...w.standIns, "--secrets", "file");
  await on("Which repositories", " \r");
  await on("Where is a repository?", "nowhere\r");
  await on("does not exist");
  await on("Where is a repository?", "owner/app\r");
  await on("this shell's GITHUB_TOKEN?", "\r");
  await on("has been revoked");
  await on("Unset this shell's GITHUB_TOKEN");
  await on("token from gh?", "n");
  await on("Paste a GitHub token", `${w.github.token}\r`);
  await on("on Slack?", "n");
  await on("Install the service?", "n");
  await on("once you have run sereno install");
  expect([(await child).exitCode, w.manager.loaded()]).toEqual([0, {}]);
  expect(w.inHome("secrets.env")).toBe(`GITHUB_TOKEN=${w.github.token}\n`);

  delete w.env.GITHUB_TOKEN;
  await w.initRepo(join(w.env.HOME, "code/site"), files);
  const again = w.inTerminal("init");
  await again.on("Which other repositories", `${DOWN} \r`);
  await again.on("on Slack?", "\u0003");
  await again.on("What was done is kept");
  expect([(await again.child).exitCode, Object.keys(parse(w.inHome("sereno.yaml")).repos)]).toEqual([
    1,
    ["app", "site"],
  ]);
});

test("with Slack set up, it can test it, ask somewhere else, and take another app", async () => {
  const w = await newcomer({ slack: true });
  async function choose(place: number, steps: (on) => Promise<void>) {
    const { on, child } = w.inTerminal("init", w.repo, "--no-service");
    const before = w.slack.messages.length;
    await on("Slack is set up", `${DOWN.repeat(place)}\r`);
    await steps(on);
    await on("Press its button");
    await w.slack.click(w.slack.messages[before], TRIAL_LABEL, APPROVER);
    expect((await child).exitCode).toBe(0);
    return parse(w.inHome("sereno.yaml")).slack;
  }
  expect(await choose(1, async () => {})).toMatchObject({ channel: w.slack.channel });
  const direct = await choose(2, (on) => on("or your member ID", `${APPROVER}\r`));
  expect([direct.channel, direct.approvers]).toEqual([undefined, [APPROVER]]);
  const afresh = await choose(3, async (on) => {
    await on("(xoxb-)", "\r");
    await on("Nothing was pasted");
    await on("(xoxb-)", `${w.slack.botToken}\r`);
    await on("(xapp-)", `${w.slack.appToken}\r`);
    await on("or your member ID", `${w.slack.channel}\r`);
  });
  expect([afresh.channel, await until(() => w.inBin("opened"))]).toEqual([
    w.slack.channel,
    expect.stringContaining("manifest_json"),
  ]);
});
