import * as z from "zod";
import { clip, defineRoutine, openPullRequest, plural, type Run } from "../../src/index.ts";

export default defineRoutine({
  name: "command",
  version: 1,
  description: "Run your own command, check what it changed, and propose that",
  options: z.object({
    command: z.string().trim().min(1),
    message: z.string().min(1).optional(),
    risk: z.string().default("sereno does not know what this command is meant to change: read the diff."),
  }),
  limits: { time: "30m" },
  select: async (_look, { command }) => ({ summary: `Would run ${command}, then the checks`, data: { command } }),
  async execute(run, { command, message, risk }) {
    const shown = clip(command.replace(/\s+/g, " "), 60);
    await run.select();
    const change = await run.change("command", message ?? `chore: run ${shown}`, (tree) => tree.exec(command));
    if (!change) return run.report({ summary: `${shown} changed nothing` });
    const settled = !run.byHand && (await run.step("history", () => alreadySettled(run, change.commit)));
    if (settled) return run.report({ summary: `${shown} is not proposed again: ${settled}` });
    const { failure } = await run.check("verify", change);
    const summary = `${shown} changed ${plural(change.files.length, "file")}`;
    if (failure) {
      const blocks = [{ type: "code" as const, title: failure.command, text: failure.lines }];
      return run.report({ summary: `${summary}, and then ${failure.command} failed`, blocks, notify: true });
    }
    await run.report({ summary, data: { command, files: change.files } });
    return run.propose("pr", { effect: openPullRequest(change), risk });
  },
});

/** The schedule neither repeats a question that was answered, nor opens a rival to its own pull request. */
async function alreadySettled(run: Run, commit: string): Promise<string | undefined> {
  const answered = [...run.history()]
    .flatMap(({ proposals }) => proposals)
    .find(({ status }) => status === "applied" || status === "rejected");
  if (answered?.effect.commit === commit) return `the same commit was ${answered.status}`;
  const pull = answered?.result?.number && (await run.github?.pull(answered.result.number));
  return pull && pull.state === "open" ? `PR #${pull.number} is still open` : undefined;
}
