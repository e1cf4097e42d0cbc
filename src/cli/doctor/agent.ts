import { driverOf } from "../../agents/drivers.ts";
import { claudeLogin } from "../../agents/login.ts";
import { asProblem } from "../../base/problem.ts";
import type { Context } from "../../store/home.ts";
import { ownRoutineFile } from "../catalogue.ts";
import { remedyOf } from "../remedy.ts";
import { skipped, type Verdict, warning } from "./finding.ts";
import { tryLogin } from "./login.ts";

const WITHOUT_AGENT = ["review", "command"];

/** Finds the program and its login as a run does. The service is asked only if a routine may need it. */
export async function tryAgent({ home, config }: Context): Promise<string | Verdict> {
  const routines = [...new Set(config.jobs.map(({ routine }) => routine))];
  const own = routines.filter((name) => ownRoutineFile(home, name));
  const isNeeded = config.jobs.some(
    ({ routine, options }) => !own.includes(routine) && (!WITHOUT_AGENT.includes(routine) || options.repair === true),
  );
  try {
    const setup = { settings: config.agent, secrets: config.secrets, home: home.path };
    const driver = await driverOf(setup);
    if (config.agent.command || (!isNeeded && own.length === 0)) return driver.about;
    const about = `${driver.about}, taken by ${await tryLogin(setup)}`;
    const isBorrowed =
      driver.name === "claude" &&
      claudeLogin(setup).kind === "subscription" &&
      !("CLAUDE_CODE_OAUTH_TOKEN" in config.secrets);
    if (!isNeeded || !isBorrowed) return about;
    return warning(
      `${about}. That is Claude Code's own saved login, which may expire before the night.`,
      "Put CLAUDE_CODE_OAUTH_TOKEN (from `claude setup-token`) in secrets.env.",
    );
  } catch (error) {
    if (isNeeded) throw error;
    const problem = asProblem(error);
    if (own.length === 0) return skipped(`No routine in sereno.yaml needs one. ${problem.message}`);
    return warning(`${problem.message} That matters if ${own.join(" or ")} calls one.`, remedyOf(problem));
  }
}
