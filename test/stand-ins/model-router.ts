// Jev, TypeSafe's classifier.
import { json } from "./faults.ts";
import { startServer } from "./server.ts";

export interface Verdict {
  kind?: "mechanical" | "ordinary" | "hard";
  /** 0 to 3. */
  reasoning?: number;
  /** 0 to 1. */
  risk?: number;
  confidence?: number;
}

/** Set TYPESAFE_API_KEY to `key`, and `agent.router` to `config`. `judge` gets the text that describes the work. */
export async function startJev(judge: (work: string) => Verdict = () => ({})) {
  const key = "dummy-typesafe-key";
  const { origin, controls, close } = await startServer(({ route, headers, args }) => {
    if (route !== "POST /v1/systemone") return json({}, 404);
    if (headers.authorization !== `Bearer ${key}`) return json({}, 401);
    const { kind = "ordinary", reasoning = 1, risk = 0.05, confidence = 0.9 } = judge(String(args.state));
    const answerTo = {
      choice: { choice: kind, confidence },
      score: { score: reasoning, confidence },
      noul: { noul: risk },
    };
    const questions = Object.entries(args.questions as Record<string, { type: keyof typeof answerTo }>);
    const answers = questions.map(([id, { type }]) => [id, { type, ...answerTo[type] }]);
    return json({ model: args.model, answers: Object.fromEntries(answers) });
  });
  return { key, config: { apiUrl: origin, timeout: "60s" }, ...controls, close };
}
