import { standingOf } from "../../approval/grants/bounds.ts";
import { revoke } from "../../approval/grants/give.ts";
import { BadInput } from "../../base/problem.ts";
import { timestamp } from "../../base/time.ts";
import { identityOf } from "../../config/repo.ts";
import { ownerOf } from "../../schedule/start.ts";
import type { Grant } from "../../store/records/grant.ts";
import { openContext } from "../context.ts";
import { makeLoop } from "../loop.ts";
import type { Flags } from "../output.ts";
import { findRepo } from "../repo.ts";
import { printGrants } from "./grant.ts";

/** With nothing named it ends them all: taking authority back is always safe. */
export async function main(flags: Flags, what: string | undefined, repo: string | undefined): Promise<void> {
  const context = openContext(flags);
  const { home, config } = context;
  const identity = repo && identityOf(findRepo(config, repo));
  const isNamed = (grant: Grant): boolean =>
    (what === undefined || [grant.id, grant.routine, grant.only?.run, grant.only?.run.slice(-6)].includes(what)) &&
    (!identity || grant.repo.identity === identity);
  // One that is used up may still have an approval that is not yet applied.
  const ids = home.grants
    .read()
    .filter((grant) => isNamed(grant) && standingOf(grant, timestamp()) !== "revoked")
    .map(({ id }) => id);
  if (ids.length === 0 && what !== undefined)
    throw new BadInput(`No standing grant is named by "${what}".`, "`sereno grant` lists them.");
  const revoked = ids.length > 0 ? revoke(home, ids, await ownerOf(context)) : [];
  const loop = makeLoop(context);
  for (const id of new Set(revoked.flatMap(({ uses }) => uses.map(({ run }) => run))))
    if (home.isOpen(id)) await loop.tendIfFree(home.run(id));
  printGrants(flags, revoked);
}
