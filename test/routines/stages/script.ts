// What the scripted model writes at each stage, and a world with examples/task-notes in it.
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import stages from "../../../routines/stages/index.ts";
import { readTextFolder } from "../../../src/base/files.ts";
import { openTestbed, type Reply, type TestbedSetup } from "../../../src/testing.ts";
import { type Rule, scriptAgent } from "../../support/agent.ts";
import { ROOT, type WorldOptions, world } from "../../support/index.ts";
import { planFiles, type Sketch } from "./plans.ts";

export const handoff = (finding = "Notes are kept in one file [src: src/notes.js:1]") =>
  `## Findings\n- ${finding}\n\n## Decisions\n- Keep it small.\n\n## Unknowns\nNone.\n`;

export function writes(step: string | RegExp, files: Record<string, string>, questions: object[] = []): Rule {
  const all = Object.entries({ "handoff.md": handoff(), ...files });
  return { step, answer: { files: all.map(([path, text]) => ({ path, text })), questions } };
}

export const WHAT = {
  "intent.md": "A note can have a priority.\n",
  "scope.md": "## In\n- Saving it.\n## Out\n- Sorting.\n",
  "success-metrics.md": "1. It is saved.\n",
  "open-questions.md": "None.\n",
};
export const HOW = {
  "design.md": "## Components\n- `src/notes.js`: saves it\n",
  "contracts.md": "priority: low or high\n",
  "risks.md": "Old files.\n",
  "test-strategy.md": "One test.\n",
};
const card = (covers: string) =>
  `# Priorities\nCovers: ${covers}\nCan break: old files [src: src/notes.js:1]\nQuery: none — it records nothing [src: absent:logs]\n`;
const variant = (name: string) => ({ name, idea: `As a ${name}.`, html: `<h1>${name} & "more"</h1>` });

export function usualRules(stories: Sketch[] = [{ id: "S1" }]): Rule[] {
  return [
    writes(/^what\//, WHAT),
    { ...writes(/^how\//, { ...HOW, "decision-memo.md": "Use a field.\n" }), when: "Scope: spike" },
    writes(/^how\//, HOW),
    writes(/^plan\//, planFiles(stories)),
    writes(/^watch\//, { "cards/priority.md": card(stories.map(({ id }) => id).join(", ")) }),
    {
      step: /^build\/story$/,
      answer: { title: "Add it", story: "Add it.", paths: ["src/S1.js"], done: ["test -f src/S1.js"] },
    },
    { when: "# Draw the variants", answer: { variants: ["list", "board", "table"].map(variant) } },
    { part: "worker", when: /Story (S\d):/, write: { "src/$1.js": "// $1\n" } },
  ];
}

/** A scope that is only Plan and Build, with both gates automatic. */
export const quick = (more = "budget: 9") => ({
  ".sereno/workflows/quick.yml": `description: Quick\norder: [plan, build]\ngates: {plan: auto, build: auto}\n${more}\n`,
});

export const pendingOf = (run) => run.proposals.find(({ status }) => status === "pending");

function exampleFiles(real: boolean) {
  const all = Object.entries(readTextFolder(join(ROOT, "examples", "task-notes")));
  return Object.fromEntries(
    all.filter(([path]) => !path.startsWith("node_modules/") && (real || !path.startsWith("package"))),
  );
}

/** Says yes to all that it is asked, and picks the second variant of a prototype. */
async function agree(from, reply) {
  let run = from;
  for (let asked = pendingOf(run); asked; asked = pendingOf(run)) {
    if (asked.effect.kind === "answer" && !asked.name.includes("pick")) throw new Error(asked.description);
    run = await reply(run, asked.effect.kind === "answer" ? { answer: "2" } : "approve");
  }
  return run;
}

/** The routine in this process, for what the command line adds nothing to. */
export async function stagesBed(rules: Rule[], { real = false, files }: TestbedSetup & { real?: boolean } = {}) {
  const agent = scriptAgent(rules);
  const bed = await openTestbed({
    files: { ...exampleFiles(real), ...files },
    repo: real ? {} : { checks: ["test -f src/notes.js"] },
    config: { agent: { ...agent.config, router: "off" } },
  });
  onTestFinished(bed.close);
  let options = {};
  const reply = (run, said: Reply) => bed.run(stages, { options, replies: { [pendingOf(run).name]: said } });
  return {
    agent,
    reply,
    start(scope: string, more = {}) {
      options = { slug: scope, scope, goal: "Let a note have a priority", ...more };
      return bed.run(stages, { options });
    },
    agree: (run) => agree(run, reply),
  };
}

/** With `real`, the example's own packages are installed and its own checks run. */
export async function stagesWorld(rules: Rule[], { real = false, ...options }: WorldOptions & { real?: boolean } = {}) {
  const agent = scriptAgent(rules);
  const w = await world({
    ...options,
    files: { ...exampleFiles(real), ...options.files },
    repo: {
      routines: { review: { schedule: "manual" } },
      ...(!real && { checks: ["test -f src/notes.js"] }),
      ...options.repo,
    },
    config: { agent: agent.config },
  });
  if (real) w.env.npm_config_registry = (await execa("npm", ["config", "get", "registry"])).stdout;
  return {
    ...w,
    agent,
    pendingOf,
    work: (...args: string[]) => w.json("work", ...args),
    async start(slug: string, scope: string, ...flags: string[]) {
      await w.json("work", "new", slug, "--scope", scope, "--goal", "Let a note have a priority");
      return w.json("work", "auto", slug, ...flags);
    },
    agree: (from) =>
      agree(from, ({ id }, said) => (said === "approve" ? w.json("approve", id) : w.json("answer", id, said.answer))),
    steps: () => agent.calls().map(({ step }) => step),
  };
}
