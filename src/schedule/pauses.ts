import type { Repo } from "../config/schema.ts";
import type { Pause } from "../store/records/home.ts";

/** The pause that covers a moment. With no `repo`, only a pause of everything counts. */
export function pauseAt(pauses: Pause[], moment: string, repo?: Pick<Repo, "name">): Pause | undefined {
  return pauses.find(
    (pause) => (pause.repo === undefined || pause.repo === repo?.name) && pause.from <= moment && moment < pause.until,
  );
}
