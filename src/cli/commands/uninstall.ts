import { list } from "../../base/blocks.ts";
import { uninstallService } from "../../service/service.ts";
import { homePath } from "../home.ts";
import { type Flags, print } from "../output.ts";

export async function main(flags: Flags): Promise<void> {
  const home = homePath(flags);
  const removed = await uninstallService(home);
  print(flags, removed, () =>
    removed.files.length > 0
      ? [...list("Removed", removed.files), { type: "text", text: `The config and state in ${home} stay.` }]
      : `No service is installed for ${home}.`,
  );
}
