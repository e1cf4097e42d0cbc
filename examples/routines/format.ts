import { defineRoutine, openPullRequest, plural, z } from "sereno";

export default defineRoutine({
  name: "format",
  version: 1,
  options: z.object({ command: z.string().default("npx prettier --write .") }),
  limits: { time: "15m" },
  async execute(run, { command }) {
    const change = await run.change("format", "Format the code", (tree) => tree.exec(command));
    if (!change) return run.report({ summary: "Already formatted" });
    const proof = await run.check("verify", change);
    if (!proof.passed) return run.report({ summary: "Formatting broke the checks", notify: true });
    await run.report({ summary: `Formatted ${plural(change.files.length, "file")}` });
    await run.propose("pr", { effect: openPullRequest(change), risk: "Layout only" });
  },
});
