import { clip, defineRoutine, openPullRequest, plural, z } from "../../src/index.ts";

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
