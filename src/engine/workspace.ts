import { digest } from "../base/digest.ts";
import type { Repo } from "../config/schema.ts";
import type { Context } from "../store/home.ts";
import { tryLock } from "../store/lock.ts";
import type { RunStore } from "../store/run.ts";
import { withTurn } from "../store/turns.ts";
import type { Clone } from "../workspace/clone.ts";
import type { Start } from "../workspace/types.ts";
import { Workspace } from "../workspace/workspace.ts";

export function workspaceOf(
  { home }: Pick<Context, "home">,
  run: RunStore,
  on: { repo: Repo; clone: Clone; start: Start },
): Workspace {
  return new Workspace({
    ...on,
    home: home.path,
    workDir: home.workDir(run),
    toolsDir: home.at("tools"),
    cacheDir: home.cacheDir(on.repo),
    logDir: run.logDir,
    progress: (text) => run.log(text),
    withResource: (name, work) => inTurn(home, run, `resource-${digest(name).slice(0, 12)}`, work),
  });
}

/** Does `work` alone in the home, in order of arrival. Waiting for that is not working time. */
export function inTurn<T>(home: Context["home"], run: RunStore, line: string, work: () => Promise<T>): Promise<T> {
  const queued = tryLock(run.queueLock);
  return withTurn(home.at("locks", line), 1, () => {
    queued?.release();
    return work();
  });
}
