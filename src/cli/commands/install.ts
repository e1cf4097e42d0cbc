import { list } from "../../base/blocks.ts";
import { installService, type ServiceKind, serviceFiles } from "../../service/service.ts";
import { openContext } from "../context.ts";
import { checkJobs, specOf } from "../installing.ts";
import { type Flags, print } from "../output.ts";

export async function main(flags: Flags & { print?: ServiceKind }): Promise<void> {
  const context = openContext(flags);
  if (flags.print) {
    const files = serviceFiles(flags.print, specOf(context));
    return print(flags, files, () => files.map(({ path, text }) => `# ${path}\n${text}`).join("\n"));
  }
  await checkJobs(context);
  // From now on nobody is reading, so even a first night's fault must become a notice.
  context.home.prepare();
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
