// What a run's own process does: replay the routine until it ends or must wait.
import { baseDrift } from "../approval/base-drift.ts";
import { BadInput, Outage, Problem } from "../base/problem.ts";
import { cloneOf } from "../github/connect.ts";
import type { Context } from "../store/home.ts";
import { type Checkpoint, howToStartOver } from "../store/records/checkpoint.ts";
import { isSettled } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { toFault } from "../store/tries.ts";
import { changesOf } from "../views/records.ts";
import type { Clone } from "../workspace/clone.ts";
import type { Start } from "../workspace/types.ts";
import type { Routine } from "./api.ts";
import { makeLook } from "./look.ts";
import { type Catalogue, parseOptions } from "./options.ts";
import { fail, finish, park } from "./outcome.ts";
import { makeRun, type Parts } from "./run.ts";
import { isPassing, routineProblem, Steps } from "./steps.ts";
import { workspaceOf } from "./workspace.ts";

export interface Circumstances {
  /** A person is at the terminal, and would rather hear of an outage than wait it out. */
  attended: boolean;
  /** The last process died in the middle, or gave up on an outage. */
  resumed: boolean;
  startRun: Parts["startRun"];
}

export async function execute(
  context: Context,
  store: RunStore,
  catalogue: Catalogue,
  circumstances: Circumstances,
): Promise<void> {
  const { attended, resumed } = circumstances;
  try {
    const checkpoint = store.checkpoint.read();
    const routine = await catalogue(checkpoint.routine);
    if (routine.version !== checkpoint.version) return leaveToOldVersion(context, store, routine);
    const clone = cloneOf(context, checkpoint.repo);
    const drift = resumed && checkpoint.start && (await driftSince(store, clone, checkpoint.start));
    if (drift)
      return store.end({
        status: "closed",
        tell: true,
        why: {
          message: drift,
          remedy: howToStartOver(checkpoint, "The next period starts afresh, and so does `sereno run --again`."),
        },
      });
    await replay(context, store, routine, clone, checkpoint, circumstances);
  } catch (error) {
    if (process.env.SERENO_DEBUG) console.error(error);
    const problem = routineProblem(error);
    if (isPassing(problem)) park(context, store, [{ trouble: problem }], attended);
    else fail(store, problem, !(attended && problem instanceof BadInput));
  }
}

async function replay(
  context: Context,
  store: RunStore,
  routine: Routine,
  clone: Clone,
  checkpoint: Checkpoint,
  { attended, startRun }: Circumstances,
): Promise<void> {
  const { id, repo, createdAt } = checkpoint;
  const options = parseOptions(routine, checkpoint.options, () => store.checkpoint.path);
  const start = checkpoint.start ?? (await begin(store, clone, checkpoint));
  const steps = new Steps(store);
  const look = makeLook(context, {
    id,
    repo,
    routine: routine.name,
    clone,
    start,
    now: new Date(createdAt),
    byHand: checkpoint.trigger === "hand",
    progress: (text) => void (steps.isReplaying || store.log(text)),
  });
  const workspace = workspaceOf(context, store, { repo, clone, start });
  if (!checkpoint.start) workspace.warmUp();
  try {
    let thrown: { error: unknown } | undefined;
    const run = makeRun({ context, store, routine, options, look, clone, steps, workspace, startRun });
    await steps.rest(
      (async (): Promise<unknown> => routine.execute(run, options))().catch((error: unknown) => {
        thrown = { error };
      }),
    );
    if (thrown) throw thrown.error;
    if (steps.waits.length > 0) park(context, store, steps.waits, attended);
    else finish(store);
  } finally {
    await workspace.close();
  }
}

async function begin(store: RunStore, clone: Clone, { repo, trigger }: Checkpoint): Promise<Start> {
  store.log(`Reading ${repo.name}`);
  const start = await clone.start({ allowStale: trigger === "hand" });
  store.checkpoint.update((saved) => Object.assign(saved, { start }));
  return start;
}

/** Once there is a proposal, its own precondition guards the base. */
async function driftSince(store: RunStore, clone: Clone, start: Start): Promise<string | undefined> {
  if (store.proposals.read().length > 0) return undefined;
  const files = changesOf({ work: store.work.read() }).flatMap((change) => change.files);
  return baseDrift(clone, start, { files }).catch((error: unknown) => {
    if (error instanceof Outage) return undefined;
    throw error;
  });
}

/** Another version's steps may mean other things, so it never resumes a run; a proposal can still be decided. */
function leaveToOldVersion(context: Context, store: RunStore, { name, version }: Routine): void {
  const proposals = store.proposals.read();
  const open = proposals.filter((proposal) => !isSettled(proposal));
  const why = toFault(
    new Problem(
      `The ${name} routine is now version ${version}, so it does not go on with this run.`,
      howToStartOver(
        store.checkpoint.read(),
        "The next period uses the new version, and so does `sereno run --again`.",
      ),
    ),
  );
  if (open.length > 0)
    park(
      context,
      store,
      open.map((proposal) => ({ proposal: proposal.name })),
      false,
    );
  else if (proposals.at(-1)?.status === "failed") finish(store);
  else store.end({ status: "closed", why, tell: !["applied", "rejected"].includes(proposals.at(-1)?.status ?? "") });
}
