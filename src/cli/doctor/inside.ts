// The part of doctor that runs in the service's environment.
import { plural } from "../../base/text.ts";
import type { Repo } from "../../config/schema.ts";
import type { Context } from "../../store/home.ts";
import { checkJobs } from "../installing.ts";
import { tryAgent } from "./agent.ts";
import { type Finding, prober, warning } from "./finding.ts";
import { examineMachine } from "./machine.ts";
import { examineRepo } from "./repo.ts";
import { examineTokens } from "./tokens.ts";

export async function examineInside(
  context: Context,
  repos: Repo[],
  isQuick: boolean,
  report: (finding: Finding) => void,
): Promise<void> {
  const probe = prober(report);
  await probe("config", async () => {
    await checkJobs(context);
    const scheduled = context.config.jobs.filter(({ cron }) => cron).length;
    if (scheduled === 0) return warning("Nothing is scheduled.", "Run `sereno init`.");
    return `${plural(scheduled, "routine")} scheduled, in ${context.config.timezone}`;
  });
  const hasSandbox = await examineMachine(context, probe);
  await examineTokens(context, repos, probe);
  await probe("agent", () => tryAgent(context));
  for (const repo of repos) {
    const lack = hasSandbox || repo.sandbox === "off" ? undefined : "They need the sandbox.";
    await examineRepo(context, repo, prober(report, repo.name), isQuick ? "Left out by --quick." : lack);
  }
}
