// Jev, TypeSafe's classifier, is asked about the work. Which model that calls for is decided here.
import * as z from "zod";
import { scrub } from "../base/scrub.ts";
import { clip } from "../base/text.ts";
import { toMs } from "../base/time.ts";
import { type Effort, effort as efforts } from "../config/agent.ts";
import type { Choice } from "../store/records/agent.ts";
import { type Models, type Setup, SIZES, type Size } from "./driver.ts";

const KINDS = ["mechanical", "ordinary", "hard"] as const;
const QUESTIONS = {
  kind: {
    type: "choice",
    instructions: "What kind of software work does this task call for?",
    criteria: {
      mechanical: "The steps are spelt out or follow a pattern: a rename, a lookup, a small and obvious edit.",
      ordinary: "Everyday work within the existing design: a feature, a bug with a likely cause, tests.",
      hard: "The design or the cause is unknown, or many parts interact: architecture, concurrency, subtle faults.",
    },
  },
  reasoning: {
    type: "score",
    instructions: "How much reasoning does it take to do this task correctly?",
    criteria: ["Hardly any", "A few steps", "A long chain of steps", "Deep analysis of competing explanations"],
  },
  risky: {
    type: "noul",
    instructions:
      "Could carrying out this task change a production system, move money or lose data? Judge what the task does, not what it is about.",
  },
};

const chance = z.number().min(0).max(1);
const reply = z.object({
  answers: z.object({
    kind: z.object({ choice: z.enum(KINDS), confidence: chance.optional() }),
    reasoning: z.object({ score: z.number().min(0).max(3), confidence: chance.optional() }),
    risky: z.object({ noul: chance }),
  }),
});

export type Judgement = z.infer<typeof reply>["answers"] | { absent: string };

const NO_ROUTER = "there is no router";
const LONGEST_WORK = 8_000;
const RISKY_ABOVE = 0.7;
/** Too weak a model costs more than too strong a one, so moving down takes more confidence. */
const CONFIDENCE = { up: 0.3, down: 0.6 };

export function hasRouter({ settings, secrets }: Setup): boolean {
  return settings.router !== "off" && secrets.TYPESAFE_API_KEY !== undefined;
}

export async function judge({ settings: { router }, secrets }: Setup, work: string): Promise<Judgement> {
  if (router === "off" || !secrets.TYPESAFE_API_KEY) return { absent: NO_ROUTER };
  const { apiUrl = "https://api.typesafe.ai", timeout = "800ms" } = router;
  const { send } = await import("./http.ts");
  const signal = AbortSignal.timeout(toMs(timeout));
  try {
    const { statusCode, body } = await send(`${apiUrl.replace(/\/$/, "")}/v1/systemone`, {
      method: "POST",
      headers: { authorization: `Bearer ${secrets.TYPESAFE_API_KEY}`, "content-type": "application/json" },
      body: JSON.stringify({ model: "jev-latest", state: clip(scrub(work), LONGEST_WORK), questions: QUESTIONS }),
      signal,
    });
    const text = await body.text();
    return statusCode === 200 ? reply.parse(JSON.parse(text)).answers : { absent: `Jev answered ${statusCode}` };
  } catch {
    return { absent: signal.aborted ? `Jev took over ${timeout}` : "Jev gave no usable answer" };
  }
}

export interface Wish {
  /** A size, or a model's own name. */
  model: string;
  effort: Effort;
  routed: boolean;
}

export function sizeOf(models: Models, model: string): Size | undefined {
  return SIZES.find((size) => size === model) ?? SIZES.findLast((size) => models[size] === model);
}

export function choose(models: Models, wish: Wish, judgement: Judgement): Choice {
  const size = sizeOf(models, wish.model);
  const hasFailed = "absent" in judgement && judgement.absent !== NO_ROUTER;
  const asked = { model: size ? models[size] : wish.model, effort: wish.effort, ...(hasFailed && { unjudged: true }) };
  const risky = "risky" in judgement && judgement.risky.noul > RISKY_ABOVE;
  if (!wish.routed) return { ...asked, risky, reason: `as asked, not routed${risky ? "; Jev: risky" : ""}` };
  if ("absent" in judgement) return { ...asked, risky, reason: `the default: ${judgement.absent}` };

  const { kind, reasoning } = judgement;
  const level = move(efforts.options.indexOf(wish.effort), Math.round(reasoning.score), reasoning.confidence);
  const found = `Jev: ${kind.choice} work (confidence ${kind.confidence ?? "unknown"}), reasoning ${reasoning.score} of 3, risk ${judgement.risky.noul}`;
  if (risky) {
    const effort = efforts.options[Math.max(level, efforts.options.indexOf("high"))] ?? "high";
    return { model: models.large, effort, risky, reason: `${found}; risk forces the large model` };
  }
  const from = SIZES.indexOf(size ?? "middle");
  const to = move(from, KINDS.indexOf(kind.choice), kind.confidence);
  const model = to === from ? asked.model : models[SIZES[to] ?? "middle"];
  return { model, effort: efforts.options[level] ?? wish.effort, risky, reason: found };
}

function move(from: number, to: number, confidence = CONFIDENCE.up): number {
  return confidence >= (to > from ? CONFIDENCE.up : CONFIDENCE.down) ? to : from;
}
