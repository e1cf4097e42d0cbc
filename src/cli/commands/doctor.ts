import { execa } from "execa";
import { scrubbedJson } from "../../base/scrub.ts";
import { openContext } from "../context.ts";
import { type Finding, failed, finding, prober } from "../doctor/finding.ts";
import { examineService } from "../doctor/service.ts";
import { conclusion, findingText, showWaiting } from "../doctor/view.ts";
import { scriptPath } from "../loop.ts";
import { type Flags, print } from "../output.ts";
import { namedRepo } from "../repo.ts";

/** It starts itself again as the service would, with `--inside`, and that process reports a finding a line. */
export async function main(flags: Flags & { quick?: boolean; inside?: boolean }, name?: string): Promise<void> {
  const context = openContext(flags);
  const { home, config } = context;
  const repos = name === undefined ? config.repos : [namedRepo(config, name)];
  if (flags.inside) {
    const { examineInside } = await import("../doctor/inside.ts");
    return examineInside(context, repos, flags.quick ?? false, (found) => console.log(FINDING + scrubbedJson(found)));
  }

  const findings: Finding[] = [];
  const report = (found: Finding): void => {
    showWaiting();
    if (!flags.json) console.log(findingText(found, findings.at(-1)));
    showWaiting("· trying the next; checks take as long as they do at night");
    findings.push(found);
  };
  home.prepare();
  const { node, env } = await examineService(context, prober(report));
  const [file = "", ...args] = [...node, scriptPath(), "doctor", "--inside", "--home", home.path];
  const child = execa(file, [...args, ...(flags.quick ? ["--quick"] : []), ...(name ? [name] : [])], {
    cwd: "/",
    env,
    extendEnv: false,
    stdin: "ignore",
    reject: false,
  });
  for await (const line of child)
    if (line.startsWith(FINDING)) report(finding.parse(JSON.parse(line.slice(FINDING.length))));
  const { exitCode, stderr } = await child;
  if (exitCode !== 0)
    report({ topic: "doctor", ...failed(`It stopped early: ${stderr}`, "Put that right, then run it again.") });
  showWaiting();

  const ok = findings.every(({ status }) => status !== "failed");
  print(flags, { ok, findings }, () => conclusion(findings));
  if (!ok) process.exitCode = 1;
}

/** Marks its lines, since an owner's routine may print as it loads. */
const FINDING = "finding ";
