import { expect, onTestFinished } from "vitest";
import { checkAnswers } from "../../stand-ins/openapi/described.ts";
import { type Rule, scriptAgent } from "../../support/agent.ts";
import { until, type WorldOptions, world } from "../../support/index.ts";

export const READY = "ready-for-agent";
export const RABBIT = "coderabbitai[bot]";
/** Each issue's worker writes a file of its own. */
export const BUILD: Rule = { part: "worker", when: /Resolve issue #(\d+)/, write: { "issue-$1.txt": "Built.\n" } };

interface SiteOptions extends WorldOptions {
  rules?: Rule[];
  queue?: object;
}

/** A repository on the GitHub stand-in, with a scripted agent and a queue that polls quickly. All its answers are held to GitHub's description. */
export async function site({ rules = [], queue, repo, config, ...options }: SiteOptions = {}) {
  const agent = scriptAgent([...rules, BUILD]);
  const w = await world({
    github: true,
    ...options,
    config: { agent: agent.config, ...config },
    repo: { checks: ["test ! -e broken"], routines: { queue: { schedule: "manual", poll: "1s", ...queue } }, ...repo },
  });
  onTestFinished(async () => expect(await checkAnswers(w.github.requests)).toEqual([]));
  return {
    ...w,
    agent,
    ready: (fields = {}) => w.remote.addIssue({ labels: [READY], ...fields }),
    grant: (effects = "open-pr,push,merge") =>
      w.json("grant", "queue", "app", "--effects", effects, "--for", "7d", "--max", "200"),
    /** The newest run of an issue. */
    runOf: async (number: number) => {
      const [found] = await w.json("runs", `queue-issue-${number}-`);
      return w.json("show", found.id);
    },
    /** The next Slack message with buttons that holds this text. */
    asked: (text: string) =>
      until(
        () => w.slack.messages.find((one) => w.slack.textOf(one).includes(text) && w.slack.buttonsOf(one).length > 0),
        `asked: ${text}`,
      ),
    said: (text: string) => w.slack.messages.map(w.slack.textOf).filter((one) => one.includes(text)),
    workers: () => agent.calls().filter(({ part }) => part === "worker"),
  };
}
