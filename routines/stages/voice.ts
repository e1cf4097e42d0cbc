// Which model does a piece of work, and how hard it thinks.
import type { Stage, Stakes, Voice, Workflow } from "./schema.ts";
import type { Slot } from "./work.ts";

type Chosen = Pick<Stage, "model" | "effort"> & { routed: false };

/** Later layers win, for the model and the effort apart. The files have named a model, so the router leaves it. */
function layered({ model, effort }: Stage, ...layers: (Voice | undefined)[]): Chosen {
  return {
    model: layers.findLast((layer) => layer?.model)?.model ?? model,
    effort: layers.findLast((layer) => layer?.effort)?.effort ?? effort,
    routed: false,
  };
}

export function voiceOf({ stage, flags }: Pick<Slot, "stage" | "flags">): Chosen {
  return layered(stage, flags);
}

export function reviewerOf(
  { stage, flags }: Pick<Slot, "stage" | "flags">,
  workflow: Workflow,
  stakes: Stakes | undefined,
): Chosen {
  const byStakes = [stage, workflow].map((file) => stakes && file.reviewer_by_stakes?.[stakes]);
  return layered(stage, stage.reviewer, workflow.reviewer, ...byStakes, flags);
}
