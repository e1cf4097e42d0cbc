// Every example in the manual is run as it is written, with only its made-up ids replaced.
import { once } from "node:events";
import { cpSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { configFile } from "../../src/config/file-schema.ts";
import { repoKeys } from "../../src/config/schema.ts";
import { TRIAL_LABEL } from "../../src/notify/slack/trial.ts";
import { newcomer } from "../cli/setup/newcomer.ts";
import { stagesWorld, usualRules } from "../routines/stages/script.ts";
import { scriptAgent } from "../support/agent.ts";
import { APPROVER, CLI, QUICK, ROOT, until, type World, world, write } from "../support/index.ts";
import { visit } from "../web/site.ts";
import { examples } from "./manual.ts";

/** These would rebuild or start again the suite that runs them, or are run by another file. */
const NOT_HERE = [
  /^(\w+=\w+ )?npm (start|test|run bench|run chaos)\b/,
  // test/package/installed.test.ts
  /^npm install --global /,
  // test/testing.test.ts holds the TypeScript of this page to the tested files of examples/routines.
  { page: "docs/routines.md", language: "ts" },
];

const isMadeOf = (shape: object, code: string) => Object.keys(parse(code)).every((key) => key in shape);
const configs = examples.filter(
  ({ language, code }) => language === "yaml" && (isMadeOf(configFile.shape, code) || isMadeOf(repoKeys.shape, code)),
);
const rest = examples.filter(
  (example) =>
    !configs.includes(example) &&
    !NOT_HERE.some((not) =>
      not instanceof RegExp ? not.test(example.code) : not.page === example.page && not.language === example.language,
    ),
);
const played = new Set<string>();

/** `take` gives the page's next example that starts so. The test fails if one is left. */
function play(page: string, scenario: (take: (start: string) => string) => Promise<void>) {
  played.add(page);
  test(`the examples of ${page} work`, async () => {
    const left = rest.filter((example) => example.page === page).map(({ code }) => code);
    await scenario((start) => {
      const index = left.findIndex((code) => code.startsWith(start));
      if (index < 0) throw new Error(`${page} has no example that starts with: ${start}`);
      return left.splice(index, 1)[0];
    });
    expect(left, "examples that this test does not run").toEqual([]);
  });
}

/** A shell in the repository, which is also ~/code/NAME. */
function shellOf(w: Pick<World, "bin" | "env" | "repo">, name = "app") {
  write(join(w.bin, "sereno"), `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, 0o755);
  write(join(w.env.HOME, "code/.keep"), "");
  symlinkSync(w.repo, join(w.env.HOME, "code", name));
  const start = (line: string) =>
    execa("sh", ["-ec", line], { cwd: w.repo, env: w.env, extendEnv: false, stdin: "ignore", all: true });
  return { start, sh: async (line: string) => (await start(line)).all };
}

const named = (w: Pick<World, "configure" | "repo">, name: string, keys = {}) =>
  w.configure({ config: { repos: { [name]: { source: w.repo, ...keys } } } });
const PROJECT = { "package.json": JSON.stringify({ scripts: { test: "true" } }) };

test("no page with an example is without its test", () => {
  expect(rest.filter(({ page }) => !played.has(page))).toEqual([]);
});

test("each config is one that sereno can schedule", async () => {
  const w = await world();
  cpSync(join(ROOT, "examples/routines"), join(w.home, "routines"), {
    recursive: true,
    filter: (path) => !path.includes(".test."),
  });
  expect(configs.length).toBeGreaterThan(5);
  for (const { page, code } of configs) {
    const ofRepo = stringify({ repos: { app: { source: w.repo, ...parse(code) } } });
    write(join(w.home, "sereno.yaml"), isMadeOf(configFile.shape, code) ? code : ofRepo);
    const { exitCode, stderr } = await w.sereno("schedule");
    expect.soft({ page, exitCode, stderr }).toEqual({ page, exitCode: 0, stderr: "" });
  }
});

play("README.md", async (take) => {
  const w = await newcomer({ files: PROJECT });
  w.emptyHome();
  const { sh } = shellOf(w);
  expect(await sh(take("sereno run review"))).toMatch(/review-.*-app-/);
  expect(await sh(take("sereno init"))).toContain("The service is installed");
});

play("docs/setup.md", async (take) => {
  const w = await newcomer({ files: PROJECT, slack: true, github: true });
  const { sh } = shellOf(w);
  await w.github.addRepo("owner/site", w.repo);
  named(w, "task-notes");
  write(join(w.userBin, "keychain/github"), w.github.token);
  const secrets = [take("SLACK_BOT_TOKEN=").replace("xoxb-…", w.slack.botToken), take("GITHUB_TOKEN=")];
  write(join(w.home, "secrets.env"), secrets.join("\n"), 0o600);
  const init = sh(
    [`SLACK_APP_TOKEN=${w.slack.appToken}`, take("export"), take("sereno init ~")]
      .join("\n")
      .replace("C012AB3CD", w.slack.channel)
      .replace("U012AB3CD", APPROVER),
  );
  await w.slack.click(await Promise.race([until(() => w.slack.messages[0]), init]), TRIAL_LABEL, APPROVER);
  expect(await init).toMatch(/will come from owner.*site: Found npm.*The service is installed/s);
  expect(await sh(take("sereno init"))).toContain("needs no change");
  // The page gives this line twice.
  expect(take("sereno doctor  ").split("#")[0].trim()).toBe("sereno doctor");
  expect(await sh(take("sereno doctor"))).toMatch(/\nsite\n.*npm test passed.*Nothing failed/s);
  expect(await sh(take("sereno doctor task-notes"))).toMatch(/Left out by --quick.*Nothing failed/s);
});

play("docs/review.md", async (take) => {
  const versions = { "1.0.0": {}, "1.0.1": {} };
  const catalogue = { lodash: { versions }, left: { versions } };
  const w = await world({ catalogue, dependencies: { lodash: "1.0.0", left: "1.0.0" } });
  const { sh } = shellOf(w, "notes");
  named(w, "notes", { checks: ["true"] });
  const offered = async () => (await w.json("show")).report.data.updates.map(({ name }) => name).sort();
  expect(await sh(take("sereno run review"))).toContain("lodash");
  await sh(take("sereno run review"));
  await sh(take("sereno revise").replace("RUN", (await w.json("show")).id));
  expect(await offered()).toEqual(["left"]);
  await sh(take("sereno run review notes --again"));
  expect(await offered()).toEqual(["left", "lodash"]);
});

play("docs/grants.md", async (take) => {
  const w = await world();
  const { sh } = shellOf(w);
  await sh(take("sereno grant queue"));
  const [{ id }] = await w.json("grant");
  expect(await sh(take("sereno grant"))).toContain(id);
  await sh(take("sereno revoke").replace("5c01d2aa", id));
  expect(await w.json("grant")).toMatchObject([{ standing: "revoked" }]);
});

play("docs/routines.md", async (take) => {
  const biome = join(ROOT, "node_modules/.bin/biome");
  const setup = [`mkdir -p node_modules/.bin && ln -sf '${biome}' node_modules/.bin`];
  const files = { "a.js": "let   a\n", ".gitignore": "node_modules\n" };
  const w = await world({ files, repo: { setup, checks: ["true"] } });
  cpSync(join(ROOT, "examples/routines/format.ts"), join(w.home, "routines/format.ts"));
  await shellOf(w).sh(take("sereno run format"));
  expect((await w.sereno("diff")).stdout).toContain("+let a;");
});

play("docs/task.md", async (take) => {
  const agent = scriptAgent([{ part: "worker", write: { "done.txt": "Done.\n" } }]);
  const w = await world({ files: PROJECT });
  const repos = { "task-notes": { source: w.repo, checks: ["true"], routines: {} } };
  w.configure({ config: { agent: agent.config, repos } });
  expect(await shellOf(w).sh(take("sereno run task"))).toContain("sereno approve");
  write(join(w.home, "routines/flaky.md"), take("---"));
  const [{ id }] = await w.json("tick");
  expect(await w.json("show", id)).toMatchObject({
    routine: "flaky",
    proposals: [{ status: "pending" }],
    report: {
      data: { criteria: [{ text: "The tests pass twenty times running", status: "verified" }] },
    },
  });
});

play("docs/agents.md", async (take) => {
  const agent = scriptAgent([{ write: { "docs/a.md": "A.\n" }, answer: { summary: "Wrote it" } }]);
  const w = await world({ config: { agent: agent.config } });
  w.routine(
    "mine",
    `import { defineRoutine, z } from "sereno";
    export default defineRoutine({ name: "mine", version: 1, async execute(run) {
      ${take("const { answer, change }")}
      await run.report({ summary: answer.summary, data: change.files });
    } });`,
  );
  expect((await w.json("run", "mine", "app")).report).toMatchObject({
    summary: "Wrote it",
    data: ["docs/a.md"],
  });
});

play("docs/queue.md", async (take) => {
  const w = await world({ github: true });
  const { number } = w.remote.addIssue({ title: "A fault", labels: ["triage"] });
  w.routine(
    "mine",
    `import { defineRoutine, z } from "sereno";
    export default defineRoutine({ name: "mine", version: 1, options: z.object({ number: z.int().optional() }),
      ${take("oncePerKey")}
      execute: (run, { number }) => run.report({ summary: "Saw " + number }),
    });`,
  );
  await w.sereno("run", "mine", "app");
  expect((await w.json("show")).report.summary).toBe(`Saw ${number}`);
});

play("docs/stages.md", async (take) => {
  const w = await stagesWorld(usualRules(), { files: { ".sereno/stages/build/stage.yml": take("# .sereno/stages") } });
  const { sh } = shellOf(w);
  await sh(take("sereno work new"));
  const [id] = /(?<=sereno approve )\w+/.exec(await sh(take("sereno work next")));
  await sh(take("sereno approve").replace("3f9a1c", id));
  await sh(take("sereno work auto"));
  expect(await sh(take("sereno work status"))).toContain("note-priority");
  expect((await w.work("status")).stages.slice(0, 2)).toMatchObject([{ status: "done" }, { status: "done" }]);
});

play("docs/web.md", async (take) => {
  const w = await world({ repo: QUICK });
  const { start } = shellOf(w);
  const { id } = await w.json("run", "command", "app");
  // The server is this machine, so there is nothing to forward.
  write(join(w.bin, "ssh"), '#!/bin/sh\nwhile [ "$1" != server ]; do shift; done\nshift\nexec "$@"\n', 0o755);
  const free = createServer().listen(0, "127.0.0.1");
  await once(free, "listening");
  const { port } = free.address();
  await once(free.close(), "close");
  const lines = [take("sereno web"), take("sereno show"), take("ssh")];
  for (const line of lines.toReversed()) {
    const child = start(`exec ${line.replace("3f9a1c", id).replaceAll("4020", port)}`);
    onTestFinished(() => void child.kill());
    const [link] = await Promise.race([once(child.stdout, "data"), child]);
    expect((await (await visit(String(link).trim())).get()).text).toContain(id);
  }
});
