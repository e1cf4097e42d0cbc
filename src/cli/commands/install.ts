import { list } from "../../base/blocks.ts";
import { checkSlackSetUp, usesSlack } from "../../config/audience.ts";
import { NIGHTLY } from "../../config/schema.ts";
import { checkSource, planRun } from "../../schedule/plan.ts";
import { installService, type ServiceKind, type ServiceSpec, serviceFiles } from "../../service/service.ts";
import type { Context } from "../../store/home.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import { scriptPath } from "../loop.ts";
import { type Flags, print } from "../output.ts";

export async function main(flags: Flags & { print?: ServiceKind }): Promise<void> {
  const context = openContext(flags);
  if (flags.print) {
    const files = serviceFiles(flags.print, specOf(context));
    return print(flags, files, () => files.map(({ path, text }) => `# ${path}\n${text}`).join("\n"));
  }
  const { home, config } = context;
  // Better told now than at 02:00.
  checkSlackSetUp(config);
  for (const job of config.jobs.filter(({ cron }) => cron)) {
    checkSource(config, job);
    planRun(config, job, await catalogueOf(home)(job.routine, job.locate([])), new Date());
  }
  // From now on nobody is reading, so even a first night's fault must become a notice.
  home.prepare();
  const installed = await installService(specOf(context));
  print(flags, installed, () => [
    ...list(`Installed for ${installed.kind}`, installed.files),
    ...list("Take note", installed.notes),
    {
      type: "text",
      text: [
        "The first tick starts now, and does the latest period's runs. ",
        { code: "sereno status" },
        " shows them.",
      ],
    },
  ]);
}

function specOf({ home, config }: Context): ServiceSpec {
  const crons = new Set(config.jobs.flatMap(({ cron }) => cron ?? []));
  const schedules = (crons.size > 0 ? [...crons] : [NIGHTLY]).map((cron) => ({ cron, timezone: config.timezone }));
  const listens = usesSlack(config) && config.secrets.SLACK_APP_TOKEN !== undefined;
  return { home: home.path, script: scriptPath(), schedules, listens, env: process.env };
}
