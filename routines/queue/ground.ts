import { Problem, type Run, requiredOf, shortCommit } from "../../src/index.ts";
import { gateCommands } from "../shared/gates.ts";
import { gitHubOf } from "../shared/trust.ts";

const NOT_FOUND = 127;
const REMEDY = "The issue is given back, and the queue has stopped.";

/**
 * No agent is paid to meet a failure that was there before it. A problem's code is what stops the queue.
 * Gives the checks that fail on GitHub and are not required.
 */
export async function checkGround(run: Run, more: string[]): Promise<string[]> {
  const { commit, base } = run.start;
  const red = (why: string): Problem =>
    new Problem(`${base} is red at ${shortCommit(commit)}: ${why}`, `${REMEDY} Mend ${base}, and start it again.`, {
      code: `red-base:${run.repo.name}`,
    });
  const remote = await run.step("base-ci", () => gitHubOf(run).checksOf(commit, base));
  const { failed } = requiredOf(remote);
  if (failed.length > 0) throw red(`${failed.join(", ")} failed on GitHub.`);

  const { failure, checks } = await run.check("base", run.start, [...(await gateCommands(run)), ...more]);
  if (!failure) return remote.failed;
  if (checks.at(-1)?.exitCode !== NOT_FOUND) throw red(`\`${failure.command}\` fails.\n${failure.lines}`);
  throw new Problem(
    `\`${failure.command}\` needs a tool that is missing.\n${failure.lines}`,
    `${REMEDY} Install the tool, or let the sandbox read it, and start it again.`,
    { code: `missing-tool:${run.repo.name}` },
  );
}
