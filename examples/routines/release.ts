import { decodeText, defineRoutine, openPullRequest } from "sereno";

/** Asks for a version, and names the changelog's unreleased section after it. Revise takes another version. */
export default defineRoutine({
  name: "release",
  version: 1,
  async execute(run) {
    const changelog = decodeText((await run.snapshot.read("CHANGELOG.md")) ?? Buffer.alloc(0));
    if (!changelog.includes("## Unreleased")) return run.report({ summary: "Nothing to release" });
    let version = await run.ask("version", "Which version is this release?");
    for (let number = 1; ; number++) {
      const round = run.scope(`round-${number}`);
      const heading = `## ${version} (${run.now.toISOString().slice(0, 10)})`;
      const change = await round.change("name", `Release ${version}`, (tree) =>
        tree.write(
          "CHANGELOG.md",
          changelog.replace("## Unreleased", () => heading),
        ),
      );
      if (!change) return;
      await round.check("verify", change);
      await run.report({ summary: `Release ${version}` });
      const { status, note } = await round.propose("pr", {
        effect: openPullRequest(change),
        risk: "Only the changelog changes.",
        revise: "Which version instead?",
      });
      if (status !== "revised" || !note) return;
      version = note;
    }
  },
});
