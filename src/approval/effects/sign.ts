import * as z from "zod";
import { digest } from "../../base/digest.ts";
import { readTextFolder } from "../../base/files.ts";
import { commit } from "../../store/records/common.ts";
import type { StoredEffect } from "../../store/records/proposal.ts";
import { type EffectKind, Stale } from "./kind.ts";

const schema = z.strictObject({
  kind: z.literal("sign"),
  repository: z.string(),
  title: z.string(),
  folder: z.string(),
  /** The digest of each file, by its path in `folder`. */
  files: z.record(z.string(), z.string()),
  /** The change that the files are about. */
  commit: commit.optional(),
});

/** A gate. The decision is the whole of it, so there is nothing to do twice. */
export const sign: EffectKind<z.infer<typeof schema>> = {
  schema,
  allowsPolicy: true,
  describe: ({ title, folder, files }) =>
    `Sign ${title}: the files in ${folder}, digest ${digest(files).slice(0, 12)}; nothing leaves this machine.`,
  lookUp: async () => undefined,
  async precondition({ folder, files }) {
    const now = digestsIn(folder);
    const edited = Object.keys({ ...files, ...now }).filter((name) => now[name] !== files[name]);
    if (edited.length > 0) throw new Stale(`Edited since it was asked: ${edited.join(", ")}.`);
  },
  apply: async () => ({}),
};

function digestsIn(folder: string): Record<string, string> {
  return Object.fromEntries(Object.entries(readTextFolder(folder)).map(([name, text]) => [name, digest(text)]));
}

/** The signature that would cover the files as they are now. Undefined unless this is one whose files were edited. */
export function asEdited(effect: StoredEffect): StoredEffect | undefined {
  const asked = schema.safeParse(effect).data;
  const now = asked && { ...asked, files: digestsIn(asked.folder) };
  return now && digest(now) !== digest(asked) ? now : undefined;
}
