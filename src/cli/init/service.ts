import { installService, isInstalled } from "../../service/service.ts";
import type { Context } from "../../store/home.ts";
import { Sandbox } from "../../workspace/sandbox.ts";
import { checkJobs, specOf } from "../installing.ts";
import type { Setup } from "./setup.ts";

export type ServiceOutcome = "installed" | "unchanged" | "skipped";

export async function setUpService({ flags, talk }: Setup, context: Context): Promise<ServiceOutcome> {
  await checkJobs(context);
  if (context.config.repos.some(({ sandbox }) => sandbox !== "off")) {
    const sandbox = new Sandbox();
    await sandbox.ready().catch((error: unknown) => talk.warnOf(error));
    await sandbox.close();
  }
  if (!flags.service) return "skipped";
  const spec = specOf(context);
  if (await isInstalled(spec)) {
    talk.done("The service is running, and needs no change.");
    return "unchanged";
  }
  if (talk.canAsk && !(await talk.confirm("Install the service? It starts sereno on schedule, and once now.")))
    return "skipped";
  const { kind, notes } = await installService(spec);
  talk.done([`The service is installed, for ${kind}.`, ...notes].join("\n"));
  return "installed";
}
