import * as z from "zod";
import { GRANTABLE, standingOf } from "../../approval/grants/bounds.ts";
import { give } from "../../approval/grants/give.ts";
import { type Block, list } from "../../base/blocks.ts";
import { duration, timestamp, toMs } from "../../base/time.ts";
import { validate } from "../../base/validate.ts";
import { identityOf } from "../../config/repo.ts";
import { ownerOf } from "../../schedule/start.ts";
import type { Grant } from "../../store/records/grant.ts";
import { describeGrant } from "../../views/grant.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import { type Flags, print } from "../output.ts";
import { findRepo } from "../repo.ts";

const COUNT = "needs a whole number, 1 or more";
const terms = z.object({
  "--effects": z
    .string({ error: "is needed" })
    .transform((text) => [...new Set(text.split(",").map((kind) => kind.trim()))])
    .pipe(z.array(z.enum(GRANTABLE, { error: `takes any of ${GRANTABLE.join(", ")}` }))),
  "--for": duration.refine((span) => toMs(span) > 0, "must be longer than nothing"),
  "--max": z.coerce.number({ error: COUNT }).int(COUNT).min(1, COUNT),
});

const EXCEPTIONS = "It covers no protected path and no risky work. What waits now is covered from the next tick.";

export async function main(
  flags: Flags & { effects?: string; for?: string; max?: string },
  routine: string | undefined,
  given: string | undefined,
): Promise<void> {
  const context = openContext(flags);
  const { home, config } = context;
  if (routine === undefined) return printGrants(flags, home.grants.read());
  await catalogueOf(home)(routine);
  const repo = findRepo(config, given);
  const bounds = validate(
    terms,
    { "--effects": flags.effects, "--for": flags.for, "--max": flags.max },
    () => "The command line",
    "A grant has all three bounds, such as --effects open-pr,push,merge --for 7d --max 20.",
  );
  const grant = give(home, {
    by: await ownerOf(context),
    createdAt: timestamp(),
    routine,
    repo: { name: repo.name, identity: identityOf(repo) },
    effects: bounds["--effects"],
    until: timestamp(Date.now() + toMs(bounds["--for"])),
    max: bounds["--max"],
  });
  print(flags, { ...grant, standing: "live" }, () => [
    { type: "text", text: describeGrant(grant, "granted") },
    { type: "text", text: [`${EXCEPTIONS} `, { code: `sereno revoke ${grant.id}` }, " ends it."] },
  ]);
}

export function printGrants(flags: Flags, grants: Grant[]): void {
  const shown = grants.map((grant) => ({ ...grant, standing: standingOf(grant, timestamp()) }));
  const lines = shown.map((grant) => describeGrant(grant, grant.standing));
  print(flags, shown, (): Block[] | string => (lines.length > 0 ? list("Grants", lines) : "There is no grant."));
}
