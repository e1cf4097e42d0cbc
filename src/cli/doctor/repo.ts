// One repository, through the same clone, sandbox and checks that a run uses.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { shortCommit } from "../../base/text.ts";
import { formatSpan } from "../../base/time.ts";
import type { Repo } from "../../config/schema.ts";
import { removeScratch } from "../../engine/scratch.ts";
import { workspaceOf } from "../../engine/workspace.ts";
import { cloneOf, gitHubOf } from "../../github/connect.ts";
import type { Context } from "../../store/home.ts";
import { withLock } from "../../store/lock.ts";
import { RunStore } from "../../store/run.ts";
import type { Clone } from "../../workspace/clone.ts";
import { readLayout } from "../../workspace/packages/layout.ts";
import { toolchainFor } from "../../workspace/packages/toolchain.ts";
import type { Start } from "../../workspace/types.ts";
import { failed, type Probe, skipped, type Verdict, warning } from "./finding.ts";
import { programVersion } from "./machine.ts";

interface Fetched {
  repo: Repo;
  clone: Clone;
  start: Start;
}

/** `whyNoChecks` is the reason for leaving its checks out. */
export async function examineRepo(context: Context, repo: Repo, probe: Probe, whyNoChecks?: string): Promise<void> {
  let fetched: Fetched | undefined;
  await probe("fetch", async () => {
    const clone = cloneOf(context, repo);
    const start = await clone.start({ allowStale: false });
    fetched = { repo, clone, start };
    return `${start.base} at ${shortCommit(start.commit)}, from ${start.remote ?? repo.source}`;
  });
  const on = fetched;
  if (!on) return;
  await probe("push", () => tryPush(context, on));
  const hasManager = await probe("package manager", () => tryManager(context, on));
  const why = hasManager ? whyNoChecks : "They need the package manager.";
  await probe("checks", () => (why ? skipped(why) : tryChecks(context, on)));
}

async function tryPush(context: Context, { repo, clone, start }: Fetched): Promise<string | Verdict> {
  const api = gitHubOf(context, repo, start);
  if (!api || !start.remote) return skipped("Not needed: an approved change becomes a local branch.");
  const rights = z.object({
    archived: z.boolean().optional(),
    permissions: z.object({ push: z.boolean() }).optional(),
  });
  const { archived, permissions } = await api.get("", rights);
  if (archived) return failed(`${api.repository} is archived.`, "Unarchive it, or take it out of sereno.yaml.");
  if (permissions?.push === false)
    return failed(`${await api.login()} may not push to ${api.repository}.`, "Get write access, or use another token.");
  await clone.rehearsePush(start.remote, start.commit, "sereno/doctor");
  return `${api.repository} would take one. Nothing was sent.`;
}

async function tryManager({ home }: Context, { repo, clone, start }: Fetched): Promise<string | Verdict> {
  const snapshot = clone.snapshot(start.commit);
  const layout = await readLayout(snapshot, repo);
  if (!layout) return skipped("There is no package.json.");
  // npm fetches the others, where PATH lacks the version that the project names.
  const npm = await programVersion("npm");
  const { command } = layout.manager;
  if (typeof npm !== "string") return npm;
  const { path } = await toolchainFor(snapshot, repo, { cacheDir: home.cacheDir(repo), toolsDir: home.at("tools") });
  const version = path[0] ? await programVersion(join(path[0], command)) : npm;
  return typeof version === "string" ? `${command} ${version}` : version;
}

function tryChecks(context: Context, on: Fetched): Promise<string | Verdict> {
  const { repo, start } = on;
  // No run, but a folder like one, whose logs are kept until the next time.
  const store = new RunStore(`doctor-${repo.name}`, context.home.at("doctor", repo.name));
  return withLock(store.workLock, async () => {
    const workDir = context.home.workDir(store);
    await Promise.all([store.logDir, workDir].map(removeScratch));
    mkdirSync(store.logDir, { recursive: true, mode: 0o700 });
    const workspace = workspaceOf(context, store, on);
    const began = performance.now();
    const { failure, planned, checks, notes } = await workspace
      .check("doctor", start.commit, () => {})
      .finally(() => workspace.close().then(() => removeScratch(workDir)));
    if (failure) {
      const message = [`\`${failure.command}\` fails on ${start.base}:`, failure.lines.trim(), ...notes]
        .filter(Boolean)
        .join("\n");
      const log = join(store.logDir, checks.at(-1)?.log ?? "");
      return failed(
        message,
        `Mend it, or give it what it lacks with \`setup\`, \`copy\`, \`env\` or \`sandbox\` in sereno.yaml.\nThe log: ${log}`,
      );
    }
    if (planned.length === 0)
      return warning("There are none, so changes go unverified.", "Add `checks:` in sereno.yaml.");
    const where = repo.sandbox === "off" ? "" : " in the sandbox";
    return [`${planned.join(", ")} passed${where}, in ${formatSpan(performance.now() - began)}`, ...notes].join("\n");
  });
}
