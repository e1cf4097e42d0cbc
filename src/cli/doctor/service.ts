// What is seen from the owner's shell: the service itself, and how to get inside it.
import { execa } from "execa";
import { DAY, formatSpan, MINUTE } from "../../base/time.ts";
import { lastTick } from "../../schedule/pulse.ts";
import { type ServiceState, serviceEnv, serviceState, serviceWarnings } from "../../service/service.ts";
import type { Context } from "../../store/home.ts";
import { specOf } from "../installing.ts";
import { failed, type Probe, type Verdict, warning } from "./finding.ts";

/** Three ticks. */
const LATE_MS = 15 * MINUTE;
const INSTALL = "Run `sereno install`.";
const SEE_OUTPUT = "run `sereno install`, which restarts it and says where its log is.";

/** How the service starts Node, and with what. */
export interface Inside {
  node: string[];
  env: Record<string, string>;
}

export async function examineService(context: Context, probe: Probe): Promise<Inside> {
  const { home } = context;
  const spec = specOf(context);
  const last = lastTick(home);
  const ageMs = last && Math.max(0, Date.now() - last.getTime());
  let state: ServiceState | undefined;
  await probe("service", async () => {
    state = await serviceState(home.path);
    return judgeState(state, spec.listens, ageMs);
  });
  const start = state?.start;
  const env = await serviceEnv(home.path, start);
  if (start || ageMs !== undefined) await probe("last tick", () => judgeTick(ageMs));
  if (!start) return { node: [process.execPath], env };

  const starts = await probe("sereno", async () => {
    const options = { env, extendEnv: false, reject: false, stdin: "ignore", timeout: MINUTE } as const;
    const { exitCode, stdout, stderr } = await execa("/bin/sh", [...start.program, "--version"], options);
    return exitCode === 0
      ? `The service can start version ${stdout}`
      : failed(`The service cannot start it: ${stderr}`, INSTALL);
  });
  for (const { message, remedy } of await serviceWarnings(spec)) await probe("service", () => warning(message, remedy));
  return { node: starts ? ["/bin/sh", ...start.program.slice(0, 2)] : [process.execPath], env };
}

function judgeState(
  { kind, start, loaded, listens }: ServiceState,
  mustListen: boolean,
  ageMs = DAY,
): string | Verdict {
  if (!start && ageMs < LATE_MS)
    return warning("Not installed, but something else starts sereno. What follows uses this shell's PATH.", INSTALL);
  if (!start) return failed("Not installed, so no night will start. What follows uses this shell's PATH.", INSTALL);
  if (!loaded) return failed(`Installed, but ${kind} has not loaded it.`, INSTALL);
  if (mustListen && !listens) return failed("Loaded, but nothing listens for Slack's buttons.", INSTALL);
  return `Loaded in ${kind}. The rest is tried in its environment.`;
}

function judgeTick(ageMs: number | undefined): string | Verdict {
  if (ageMs === undefined) return warning("None has ended yet.", `If that is so in five minutes, ${SEE_OUTPUT}`);
  const ago = `${formatSpan(Math.round(ageMs / 1000) * 1000 || 1000)} ago`;
  if (ageMs < LATE_MS) return ago;
  const remedy = `Unless the machine has only just woken, ${SEE_OUTPUT}`;
  return (ageMs < DAY ? warning : failed)(`${ago}, though one is due every five minutes.`, remedy);
}
