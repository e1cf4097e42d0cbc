// With no scope given: recommend one, and let the owner confirm it.
import * as z from "zod";
import type { Run } from "../../src/index.ts";
import { join, section } from "../shared/prompts.ts";
import { askUntil, says } from "./ask.ts";
import type { WorkData } from "./data.ts";
import { type Definitions, findWorkflow, sizeOf } from "./definitions.ts";
import { bullets } from "./prompt.ts";
import type { Options, Workflow } from "./schema.ts";

export async function recommendScope(
  run: Run,
  definitions: Definitions,
  { slug, goal, model, effort }: Options & { goal: string },
): Promise<Workflow> {
  const { workflows } = definitions;
  const names = workflows.map(({ name }) => name);
  const { answer } = await run.agent("recommend", {
    role: "read-only",
    prompt: join(
      "# Recommend a scope",
      "Choose how much process this goal deserves. Glance at the code that it touches, and design nothing. Take the lightest scope that is safe: go heavier when the goal can be read in several ways, spans parts that must agree, or touches stored data, money or security. Give the reason in one sentence that is about this goal.",
      section("The owner's goal", goal),
      section("Scopes", bullets(workflows.map((each) => `${each.name}, ${sizeOf(each)}: ${each.description}`))),
    ),
    answer: z.object({ scope: z.enum(names), reason: z.string().min(1).max(600) }),
    model: model ?? "small",
    effort: effort ?? "low",
    routed: false,
  });
  const recommended = findWorkflow(definitions, answer.scope);
  const size = sizeOf(recommended);
  const data: WorkData = { slug, goal, stages: [], answers: [] };
  await run.report({
    summary: `${slug}: the ${answer.scope} scope is recommended`,
    data: { ...data, recommendation: { ...answer, size: size.split(" ")[0] } },
  });

  const question = `For ${slug}, the ${answer.scope} scope is recommended. Size: ${size}. ${answer.reason}\nAnswer "yes" for ${answer.scope}, "stop", or name a scope: ${names.join(", ")}.`;
  return askUntil(run, "choose", { question, because: "no scope was chosen" }, (said) =>
    says(said, "yes", "y", "ok") ? recommended : workflows.find(({ name }) => says(said, name)),
  );
}
