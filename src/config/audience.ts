import { dirname, join } from "node:path";
import { BadInput } from "../base/problem.ts";
import type { Config } from "./config.ts";
import type { Repo } from "./schema.ts";

/** Who is asked on Slack, and where. */
export interface Audience {
  approvers: string[];
  /** A channel, or the first approver for a direct message. */
  to: string;
}

/** Always from today's config, so that taking an approver off the list holds for proposals already sent. */
export function audienceOf(config: Config, repo?: Pick<Repo, "name" | "source">): Audience | undefined {
  const listed = config.repos.filter(({ source }) => source === repo?.source);
  const own = (listed.find(({ name }) => name === repo?.name) ?? listed[0] ?? config.defaults).slack;
  const approvers = own?.approvers ?? config.slack.approvers ?? [];
  const to = own?.channel ?? config.slack.channel ?? approvers[0];
  return to === undefined ? undefined : { approvers, to };
}

export function usesSlack(config: Config): boolean {
  return [undefined, ...config.repos].some((repo) => audienceOf(config, repo));
}

/** Before any work: a night must not be spent on a question that nobody can get or answer. */
export function checkSlackSetUp(config: Config): void {
  for (const repo of config.repos.length > 0 ? config.repos : [undefined]) {
    if (audienceOf(config, repo)?.approvers.length !== 0) continue;
    const place = config.locate(repo?.slack?.channel ? ["repos", repo.name, "slack"] : ["slack"]);
    throw new BadInput(
      `${place}: there is a Slack channel but no approver, so nobody could decide.`,
      "Add approvers: [your Slack member ID].",
    );
  }
  if (usesSlack(config) && !config.secrets.SLACK_BOT_TOKEN) throw missingBotToken(config);
}

export function missingBotToken(config: Config): BadInput {
  return new BadInput(
    `${config.locate(["slack"])}: Slack is set up, but there is no SLACK_BOT_TOKEN.`,
    `Put SLACK_BOT_TOKEN=xoxb-… in ${join(dirname(config.path), "secrets.env")}.`,
    { code: "slack-auth" },
  );
}
