import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test, vi } from "vitest";
import { loadConfig } from "../../src/config/config.ts";
import { SECRET_NAMES } from "../../src/config/secrets.ts";
import { write } from "../support/index.ts";

const home = realpathSync(mkdtempSync(join(tmpdir(), "config-")));
afterAll(() => rmSync(home, { recursive: true }));
beforeEach(() => {
  for (const name of SECRET_NAMES) vi.stubEnv(name, "");
});

function load(yaml, secrets = "") {
  write(join(home, "sereno.yaml"), yaml);
  write(join(home, "secrets.env"), secrets);
  const { locate: _, jobs, ...config } = loadConfig(home);
  return { ...config, jobs: jobs.map(({ locate: _, ...job }) => job) };
}

const YAML = `owner: Zoë
timezone: Asia/Singapore
defaults:
  env: { A: 1 }
  routines:
    review: { maxUpdates: 3, expiresIn: 12h }
repos:
  app:
    source: ./app
    checks: npm test
    env: { B: two }
    routines:
      review: { maxUpdates: 4 }
      command: { command: make, schedule: manual }
  web: owner/web
`;
const SECRETS = "# Slack\nSLACK_BOT_TOKEN=xoxb-one\nGITHUB_TOKEN=token-two\n";

test("a repository's keys lie over the defaults", () => {
  const { jobs, secrets } = load(YAML, SECRETS);
  expect(jobs).toMatchObject([
    { routine: "review", cron: "0 2 * * *", expiresIn: "12h", options: { maxUpdates: 4 } },
    {
      routine: "command",
      cron: undefined,
      repo: { source: join(home, "app"), checks: [{ run: "npm test" }], env: { A: "1", B: "two" } },
    },
    {
      routine: "review",
      options: { maxUpdates: 3 },
      repo: { source: "https://github.com/owner/web.git", github: "owner/web", sandbox: { hosts: [] } },
    },
  ]);
  expect(secrets).toEqual({ SLACK_BOT_TOKEN: "xoxb-one", GITHUB_TOKEN: "token-two" });
});

test.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["lone carriage returns", (text) => `# Mine\n${text}`.replaceAll("\n", "\r")],
  ["a byte-order mark", (text) => `\ufeff${text}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["no final newline", (text) => text.trimEnd()],
  ["trailing spaces and blank lines", (text) => text.replaceAll("\n", "  \n\n")],
])("files saved with %s read as clean ones do", (_, save) => {
  expect(load(save(YAML), save(SECRETS))).toEqual(load(YAML, SECRETS));
});

test("secrets may be written as for a shell, and the environment wins", () => {
  vi.stubEnv("SLACK_BOT_TOKEN", "xoxb-from-env");
  expect(load("", "export SLACK_BOT_TOKEN=\"xoxb-one\"\nGITHUB_TOKEN = 'token-two' # mine\n").secrets).toEqual({
    SLACK_BOT_TOKEN: "xoxb-from-env",
    GITHUB_TOKEN: "token-two",
  });
});

test("a value is read as its key needs it, and keeps its spelling where that is text", () => {
  const { concurrency, defaults } = load(
    'concurrency: "3"\ndefaults: { base: 1.10, env: { V: 3.10 }, commit: { sign: no } }',
  );
  expect([concurrency, defaults]).toEqual([3, { base: "1.10", env: { V: "3.10" }, commit: { sign: false } }]);
});

test("keys with nothing after them count as absent", () => {
  expect(load("slack:\nrepos:\ndefaults:\n  checks:\n")).toEqual(load("# nothing yet\n"));
});

test.each([
  ["owner: me\ntimezon: UTC\n", "", /sereno\.yaml:2: timezon is not a known key\. Did you mean "timezone"\?/],
  ["repos:\n  app:\n    checks: [x]\n", "", /sereno\.yaml:2: repos\.app\.source is missing/],
  ["repos:\n\tapp: x\n", "", /sereno\.yaml:2: Tabs/],
  ["owner: a\nowner: b\n", "", /sereno\.yaml:2: Map keys must be unique/],
  ["retry:\n  firstDelay: 30\n", "", /sereno\.yaml:2: retry\.firstDelay needs a number and a unit/],
  ["slack:\n  channel: '#deps'\n", "", /sereno\.yaml:2: slack\.channel must be a channel ID/],
  ["defaults:\n  sandbox:\n    host: [a.example]\n", "", /sereno\.yaml:3: .*Did you mean "hosts"/],
  ["defaults:\n  routines:\n    review:\n      schedule: */5 * * * *\n", "", /sereno\.yaml:4: /],
  ["repos:\n  a: ./x\n  b: ./x\n", "", /sereno\.yaml:3: b is the same repository as a/],
  ["repos:\n  a: https://me:hunter2@example.invalid/a.git\n", "", /sereno\.yaml:2: the source has a credential/],
  [`# ${"x".repeat(2 ** 20)}`, "", /larger than the limit of 1 MiB/],
  ["", "\nxoxb-pasted-alone\n", /secrets\.env:2: this line is not NAME=value\.$/],
  ["", "SLACK_BOT_TOKN=xoxb-1\n", /secrets\.env:1: .*Did you mean "SLACK_BOT_TOKEN"/],
  ["", "SLACK_BOT_TOKEN=xapp-1\n", /secrets\.env:1: SLACK_BOT_TOKEN is an app token/],
  ["", "GITHUB_TOKEN=“abc”\n", /secrets\.env:1: GITHUB_TOKEN holds/],
  ["", "GITHUB_TOKEN=a\nGITHUB_TOKEN=b\n", /secrets\.env:2: GITHUB_TOKEN has another value at .*:1/],
])("fault %# is named by its line", (yaml, secrets, message) => {
  expect(() => load(yaml, secrets)).toThrow(message);
});
