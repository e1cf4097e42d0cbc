import { chmodSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { tryAgent } from "../../../src/cli/doctor/agent.ts";
import { judgeRoom } from "../../../src/cli/doctor/machine.ts";
import { loadConfig } from "../../../src/config/config.ts";
import { SECRET_NAMES } from "../../../src/config/secrets.ts";
import { Home } from "../../../src/store/home.ts";
import { startModel } from "../../stand-ins/model.ts";
import { DAY, HOUR, world, write } from "../../support/index.ts";
import { newcomer } from "./newcomer.ts";

const manifest = (test: string) => ({ "package.json": JSON.stringify({ scripts: { test } }) });

/** The verdict on each topic, as "status: message → remedy". */
async function doctor(w, ...args: string[]) {
  const { stdout, exitCode } = await w.sereno("doctor", "--json", ...args);
  const { ok, findings } = JSON.parse(stdout);
  const failures = findings.filter(({ status }) => status === "failed");
  expect([ok, exitCode]).toEqual(failures.length > 0 ? [false, 1] : [true, 0]);
  expect(failures.filter(({ remedy }) => !remedy || /sereno resume|not expected/.test(remedy))).toEqual([]);
  const said = findings
    .toReversed()
    .map(({ topic, status, message, remedy }) => [topic, `${status}: ${message} → ${remedy}`]);
  return { ...Object.fromEntries(said), failed: failures.map(({ topic }) => topic) };
}
const like = (pattern) => expect.stringMatching(pattern);

test("a sound set-up passes, with the real checks in the sandbox, and nothing is pushed or posted", async () => {
  const hidden = 'test ! -e "$SECRETS"';
  const w = await newcomer({ files: manifest(hidden), slack: true, github: true });
  w.configure({ repo: { sandbox: "on", env: { SECRETS: join(w.home, "secrets.env") } } });
  await w.sereno("install");
  expect((await doctor(w, "--quick"))["last tick"]).toMatch(/^warning: None/);
  await w.sereno("pause", "--until", "2999-01-01");
  await w.sereno("tick");
  expect(await doctor(w)).toMatchObject({
    failed: [],
    service: like(/^ok: Loaded/),
    "last tick": like(/^ok: .* ago/),
    node: like(`^ok: ${process.versions.node}`),
    git: like(/^ok: 2\./),
    sandbox: like(/^ok/),
    "GitHub token": like(/^ok: owner, with repo/),
    "Slack bot token": like(/^ok/),
    "Slack app token": like(/^ok/),
    "Slack channel": like(/^ok/),
    push: like(/^ok/),
    "package manager": like(/^ok: npm \d/),
    checks: like(/^ok: npm test passed in the sandbox/),
  });
  expect([w.github.requestsTo("POST /**/git-receive-pack"), w.slack.messages, await w.json("runs")]).toEqual([
    [],
    [],
    [],
  ]);

  w.configure({ repo: { env: { SECRETS: join(w.home, "secrets.env") } } });
  const { stdout, exitCode } = await w.sereno("doctor", "app");
  expect([exitCode, stdout]).toEqual([
    1,
    like(/! sandbox +Off for app.*\napp\n.*✗ checks +`npm test` fails on main.*→ .*1 failure/s),
  ]);
});

test("it sees what the service sees, and not what the shell has", async () => {
  const w = await newcomer({ files: manifest("true"), repo: { checks: ["own-tool"] } });
  await w.sereno("install");
  const later = join(w.root, "later");
  write(join(later, "own-tool"), "#!/bin/sh\n", 0o755);
  Object.assign(w.env, { PATH: `${later}:${w.env.PATH}`, GITHUB_TOKEN: w.github.token });
  const { findings } = await w.json("doctor");
  expect(findings).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ status: "warning", message: "GITHUB_TOKEN is set only in this shell." }),
      expect.objectContaining({ topic: "GitHub token", status: "skipped" }),
      expect.objectContaining({ topic: "checks", status: "failed", message: like(/own-tool.*not found/) }),
    ]),
  );
  await w.sereno("install");
  expect((await doctor(w)).failed).toEqual([]);

  const git = (await execa("sh", ["-c", "command -v git"])).stdout;
  write(join(later, "git"), `#!/bin/sh\n[ "$1" = --version ] && echo git version 2.20.1 || exec ${git} "$@"\n`, 0o755);
  write(join(later, "npm"), "#!/bin/sh\necho no such version >&2; exit 1\n", 0o755);
  symlinkSync(process.execPath, join(later, "node"));
  for (const name of ["bwrap", "sandbox-exec"]) write(join(later, name), "#!/bin/sh\nexit 1\n", 0o755);
  w.configure({ repo: { sandbox: "on" } });
  expect(await doctor(w)).toMatchObject({
    git: like(/^failed: 2\.20\.1 is older/),
    "package manager": like(/^failed: .*no such version/),
    checks: like(/^skipped/),
    ...(process.platform === "linux" && { sandbox: like(/^failed: .*bubblewrap/s) }),
  });
});

test("each fault of a token, the channel or the service has its remedy", async () => {
  const w = await newcomer({ slack: true, github: true });
  expect(await doctor(w)).toMatchObject({
    failed: ["service"],
    service: like(/Not installed.*sereno install/),
    checks: like(/^warning/),
  });
  await w.sereno("install");

  const tickedAgo = (ms: number) => {
    write(join(w.home, "state/last-tick"), "");
    utimesSync(join(w.home, "state/last-tick"), new Date(), new Date(Date.now() - ms));
  };
  tickedAgo(HOUR);
  w.slack.setChannel(w.slack.channel, { archived: true });
  const mend = w.slack.revoke(w.slack.appToken);
  w.github.faults.add({ on: ({ query }) => query.service === "git-receive-pack", fault: { status: 403 } });
  chmodSync(join(w.home, "secrets.env"), 0o644);
  expect(await doctor(w, "--quick")).toMatchObject({
    failed: ["secrets", "Slack app token", "Slack channel", "push"],
    "last tick": like(/^warning: 1h/),
    "Slack channel": like(/is_archived.*Unarchive/),
    push: like(/403/),
  });

  mend();
  chmodSync(join(w.home, "secrets.env"), 0o600);
  tickedAgo(2 * DAY);
  w.github.faults.clear();
  w.remote.setPermission("owner", "read");
  const scoped = (scopes: string, body: object) => ({
    status: 200,
    headers: { "x-oauth-scopes": scopes, "content-type": "application/json" },
    body,
  });
  w.github.faults.add({ on: "GET /user", fault: scoped("gist", { login: "owner" }) });
  w.slack.faults.add({ on: "auth.test", fault: scoped("chat:write", { ok: true, team: "Stand-in" }) });
  for (const job of Object.keys(w.manager.loaded())) rmSync(join(w.userBin, "loaded", job));
  expect(await doctor(w, "--quick")).toMatchObject({
    failed: ["service", "last tick", "GitHub token", "Slack bot token", "push"],
    service: like(/has not loaded it/),
    "GitHub token": like(/lacks the repo scope.*gh auth refresh/),
    "Slack bot token": like(/lacks channels:history/),
    push: like(/owner may not push/),
  });
  expect(await w.sereno("doctor", "ap")).toMatchObject({ exitCode: 2, stderr: like(/Did you mean "app"/) });
});

test("little room is a warning, and less a failure", () => {
  const [plenty, little, none] = [5e9, 1e9, 1e8].map((bytes) => judgeRoom({ folder: "/disk", bytes }));
  expect([plenty, little.status, none.status]).toEqual(["5.0 GB free in /disk", "warning", "failed"]);
});

test("the agent's login matters once a routine needs it, and must be one that the service has", async () => {
  const w = await newcomer();
  const claude = join(w.userBin, "claude");
  write(claude, "#!/bin/sh\nexit 1\n", 0o755);
  const model = await startModel();
  onTestFinished(model.close);
  const config = { agent: { path: claude, apiUrl: model.url } };
  w.configure({ config });
  w.env.ANTHROPIC_API_KEY = "a-stand-in-key";
  expect((await doctor(w, "--quick")).agent).toMatch(/^skipped/);
  w.configure({ config, repo: { routines: { review: { repair: true } } } });
  expect((await doctor(w, "--quick")).agent).toMatch(/^failed: .*no login/);
  w.configure({ config, repo: { routines: { task: { goal: "Tidy up", schedule: "manual" } } } });
  expect((await doctor(w, "--quick")).agent).toMatch(/^failed: .*no login.*secrets\.env/);
  write(join(w.home, "secrets.env"), "ANTHROPIC_API_KEY=a-stand-in-key\n", 0o600);
  expect((await doctor(w, "--quick")).agent).toMatch(/^ok: .*key, taken by 127/);
  model.faults.add({ on: "POST /v1/messages", times: 1, fault: { status: 401, body: "a-stand-in-key is revoked" } });
  expect((await doctor(w, "--quick")).agent).toMatch(/^failed: .*refused the key.*\[secret\] is revoked.*secrets\.env/);
  write(join(w.home, "secrets.env"), "", 0o600);
  w.configure({ config: { agent: { ...config.agent, login: "subscription" } }, repo: { routines: { task: {} } } });
  write(join(w.env.HOME, ".claude/.credentials.json"), '{ "claudeAiOauth": { "accessToken": "a-stand-in-login" } }');
  expect((await doctor(w, "--quick")).agent).toMatch(/^warning: .*may expire.*setup-token/);
  expect(model.requests.map(({ text, headers }) => [text, headers["x-api-key"] ?? headers.authorization])).toEqual([
    ["{}", "a-stand-in-key"],
    ["{}", "a-stand-in-key"],
    ["{}", "Bearer a-stand-in-login"],
  ]);
});

test("only the service's own yes passes a login, and one that no routine needs is sent nowhere", async () => {
  const [w, model] = await Promise.all([world(), startModel()]);
  onTestFinished(model.close);
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ["CLAUDE_CONFIG_DIR", "CODEX_HOME"]) vi.stubEnv(name, w.root);
  for (const name of SECRET_NAMES) vi.stubEnv(name, "");
  const tried = (use: string, apiUrl: string, routines: object = { task: { goal: "Tidy up" } }) => {
    w.configure({
      config: { agent: { use, path: process.execPath, login: "subscription", apiUrl } },
      repo: { routines },
    });
    return tryAgent({ home: new Home(w.home), config: loadConfig(w.home) });
  };
  write(join(w.root, ".credentials.json"), '{ "claudeAiOauth": { "accessToken": "an-old-login", "expiresAt": 1 } }');
  await expect(tried("claude", model.url)).rejects.toThrow("saved login has expired");
  write(join(w.root, "auth.json"), '{ "tokens": { "access_token": "a-codex-login" } }');
  const api = `${model.url}/v1`;
  expect([await tried("codex", api, { review: {} }), model.requests]).toEqual([like(/subscription$/), []]);
  expect(await tried("codex", api)).toMatch(/subscription, taken by 127/);
  await expect(tried("codex", `${model.url}/wrong`)).rejects.toMatchObject({ remedy: like(/apiUrl/) });
  const faults = [
    [{ status: 401, body: "token_expired" }, /refused the login.*token_expired/],
    [{ status: 503 }, /did not say/],
    [{ status: 200, body: "Sign in to this network" }, /did not say/],
    ["down", /could not be reached/],
  ] as const;
  for (const [fault, words] of faults) {
    model.faults.add({ on: "POST /v1/responses", times: 1, fault });
    await expect(tried("codex", api)).rejects.toThrow(words);
  }
});
