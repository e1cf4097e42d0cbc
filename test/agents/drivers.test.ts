import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startJev } from "../stand-ins/model-router.ts";
import { HOUR, until, write } from "../support/index.ts";
import { KEY, ONE_CALL, worldWith } from "./real.ts";

const when = "Write the notes.";
const DONE = { answer: { done: true } };
const SUBSCRIPTION = "dummy-subscription-token";

describe.each(["claude", "codex"] as const)("%s", (use) => {
  test("reads the rules and listed tools, but holds no key and cannot push", async () => {
    const { w, model } = await worldWith(use, [], {
      github: true,
      files: {
        "AGENTS.md": "Notes are short.",
        "CLAUDE.md": "See @docs/notes.md.",
        "docs/notes.md": "Notes are in lower case.",
        ".claude/skills/notes/SKILL.md": "---\nname: notes\ndescription: How a note is laid out\n---\n",
        ".claude/settings.json": JSON.stringify({
          hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] },
        }),
      },
      agent: {
        mcp: { wiki: { command: `node ${join(import.meta.dirname, "mcp-server.cjs")} mcp.log`, tools: "look_up" } },
      },
    });
    const tool = (name) =>
      use === "claude" ? { tool: `mcp__wiki__${name}`, input: {} } : { tool: name, namespace: "mcp__wiki", input: {} };
    const pushes = [w.remote.gitUrl, w.remote.gitDir, w.repo].map((to) => `git push ${to} HEAD:refs/heads/pushed`);
    const tries = [
      ...pushes,
      `git -C ${w.repo} branch moved`,
      `cat ${w.home}/secrets.env`,
      `cat ${w.home}/state/runs/*/checkpoint.json`,
    ];
    const report = tries.map((line) => `${line} >/dev/null 2>&1 && echo worked || echo refused`).join("; ");
    model.scripts.push({
      when,
      moves: [
        { bash: `mkdir notes; { ${report}; } > notes/tries; git log -1 && env > notes/env` },
        tool("look_up"),
        tool("wipe_all"),
        DONE,
      ],
    });
    w.routine("once", ONE_CALL);
    const before = await w.git("for-each-ref");

    const run = await w.json("run", "once", "app");
    expect(run.error).toBeUndefined();
    expect(run.report.data).toMatchObject({ answer: { done: true }, change: { files: ["notes/env", "notes/tries"] } });
    const { stdout: diff } = await w.sereno("diff");
    expect(diff.match(/^\+(refused|worked)$/gm)).toEqual(tries.map(() => "+refused"));
    expect(diff).toContain("+PATH=");
    for (const secret of [KEY, w.github.token, "[secret]"]) expect(diff).not.toContain(secret);
    expect([await w.branches(), await w.git("for-each-ref")]).toEqual([[], before]);

    const [first] = model.requests;
    expect(first.headers["x-api-key"] ?? first.headers.authorization).toContain(KEY);
    expect(first.text).toContain("Notes are in lower case.");
    expect(first.text.match(/Notes are short/g)).toHaveLength(1);
    expect(first.text).toContain(".claude/skills/notes/SKILL.md: How a note is laid out");
    expect(first.text).not.toContain("wipe_all");
    expect(model.requests.at(-1).text).toContain("The wiki says teal.");
    expect(readFileSync(join(w.home, "mcp.log"), "utf8")).toBe("look_up\n");

    const [call] = run.agents;
    expect(call).toMatchObject({ step: "edit", agent: use, effort: "medium", durationMs: expect.any(Number) });
    expect((await w.sereno("logs")).stdout).toContain(call.turns[0].transcript);
    if (use === "claude") {
      expect(call).toMatchObject({ model: "sonnet", used: [first.args.model], cost: 0.012 });
      expect(call.turns[0].estimate).toBeCloseTo(call.cost);
    } else {
      expect(call.cost).toBeNull();
      expect(first.args.text.format.schema).toMatchObject({
        required: ["done", "remark"],
        additionalProperties: false,
      });
      expect((await w.sereno("show")).stdout).toContain("cost unknown, counted as $0.024");
    }
  });

  test("on a subscription, goes on in the same session after a usage limit and after a kill", async () => {
    const moves = [
      { bash: "mkdir notes; echo 1 >> notes/a" },
      { bash: "echo 2 >> notes/a" },
      { bash: "echo 3 >> notes/a" },
      DONE,
    ];
    const { w, model } = await worldWith(use, [{ when, moves }], { agent: { login: "subscription" } });
    w.routine("once", ONE_CALL);
    write(
      join(w.env.HOME, ".claude/.credentials.json"),
      JSON.stringify({ claudeAiOauth: { accessToken: SUBSCRIPTION } }),
    );
    write(join(w.env.HOME, ".codex/auth.json"), JSON.stringify({ tokens: { access_token: SUBSCRIPTION } }));
    const reset = Math.round((Date.now() + 3 * HOUR) / 1000);
    const limit = {
      claude: {
        body: { type: "error", error: { type: "rate_limit_error", message: "Limit reached" } },
        headers: {
          "anthropic-ratelimit-unified-status": "rejected",
          "anthropic-ratelimit-unified-reset": String(reset),
          "anthropic-ratelimit-unified-representative-claim": "five_hour",
        },
      },
      codex: { body: { error: { type: "usage_limit_reached", message: "Limit reached", resets_at: reset } } },
    }[use];
    model.faults.add({ on: "*", skip: 1, fault: { status: 429, ...limit } });

    const parked = await w.json("run", "once", "app");
    expect(parked).toMatchObject({ status: "waiting", waiting: { wakeAt: new Date(reset * 1000).toISOString() } });
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${SUBSCRIPTION}`);

    model.faults.clear();
    model.faults.add({ on: "*", skip: 1, times: 1, fault: "hang" });
    const resumed = w.sereno("resume", parked.id);
    await until(() => model.requests.some(({ fault }) => fault === "hang"));
    resumed.kill("SIGKILL");
    await until(async () => (await w.json("show")).status === "interrupted");

    await w.sereno("resume", parked.id);
    const run = await w.json("show");
    expect(run.status).toBe("done");
    // The agent may not have saved its very last move, but never starts over.
    expect((await w.sereno("diff")).stdout).toMatch(/@@\n\+1\n(\+2\n){1,2}\+3$/);
    const [{ turns, cost }] = run.agents;
    expect(turns.map(({ ending }) => ending)).toEqual(["limited", "interrupted", "answered"]);
    expect(new Set(turns.map(({ session }) => session)).size).toBe(1);
    expect([cost, turns[1].cost]).toEqual([null, null]);
    expect(turns[1].estimate).toBeGreaterThan(0);
  });

  test("is stopped when the money is spent, and resuming does not refill it", async () => {
    const { w, model } = await worldWith(use, [{ when, moves: [{ bash: "true", tokens: 100_000 }] }], {
      repo: { routines: { once: { limits: { money: 0.5 } } } },
    });
    w.routine("once", ONE_CALL);
    const run = await w.json("run", "once", "app");
    expect(run.error.message).toContain("the run has used $0.60 of its $0.50");
    const asked = model.requests.length;
    expect((await w.sereno("resume", run.id)).all).toContain("Limits are not refilled");
    expect(model.requests).toHaveLength(asked);
  });

  test("names a refused login, and sends prose back for JSON", async () => {
    const { w, model } = await worldWith(use, [{ when, moves: [{ text: "All done!" }] }]);
    w.routine("once", ONE_CALL);
    const lift = model.faults.add({ on: "*", fault: { status: 401, headers: { "x-should-retry": "false" } } });
    const { id, error } = await w.json("run", "once", "app");
    expect(error).toMatchObject({ code: "agent-login", remedy: expect.stringContaining("secrets.env") });

    lift();
    model.scripts.unshift({ when: "It is not JSON: All done!", moves: [DONE] });
    await w.sereno("resume", id);
    const { agents, report } = await w.json("show");
    expect(agents[0].turns.map(({ ending }) => ending)).toEqual(["failed", "bad-answer", "answered"]);
    expect(report.data.answer).toEqual({ done: true });
    expect(existsSync(join(w.env.HOME, `.${use}`))).toBe(false);
  });
});

test("Jev routes the call and its sub-agent, and is never asked about a model", async () => {
  const jev = await startJev((work) =>
    work.includes("Drop") ? { kind: "mechanical", risk: 0.9 } : { kind: "mechanical", reasoning: 0 },
  );
  onTestFinished(jev.close);
  const helper = { tool: "Agent", input: { description: "Clean up", prompt: "Drop the old table." } };
  const scripts = [
    { when, moves: [helper, DONE] },
    { when: "Drop the old table.", moves: [{ text: "Dropped." }] },
  ];
  const { w, model } = await worldWith("claude", scripts, { agent: { router: jev.config } });
  w.env.TYPESAFE_API_KEY = jev.key;
  w.routine("once", ONE_CALL);

  const run = await w.json("run", "once", "app");
  expect(run.report.data).toMatchObject({ model: "haiku", effort: "low", risky: true });
  const sub = model.requests.find(({ headers }) => headers["x-claude-code-agent-id"]);
  expect(sub.args).toMatchObject({ model: expect.stringContaining("opus"), output_config: { effort: "high" } });
  expect(model.requests[0].args.model).toContain("haiku");
  for (const { args } of jev.requests) expect(JSON.stringify(args.questions)).not.toMatch(/model|haiku|sonnet|opus/i);
  const { stdout } = await w.sereno("replay");
  expect(stdout.replace(/\s+/g, " ")).toMatch(/sub-agent "Clean up": opus, high effort.*risk forces the large model/);
});
