// Looks at a pull request until it needs something.
import { type Run, toMs } from "../../src/index.ts";
import { feedbackOn, gitHubOf } from "../shared/trust.ts";
import type { Target } from "./asking.ts";
import { type Known, type News, newsOf } from "./news.ts";
import type { Job } from "./work.ts";

/** How long a commit with no checks waits for them, in a repository that has CI. */
const CI_START = "10m";

/** Undefined when patience has run out. */
export async function awaitNews(
  run: Run,
  { ticket, options }: Job,
  { number }: Target,
  known: Omit<Known, "hasSettled">,
): Promise<News | undefined> {
  const github = gitHubOf(run);
  const { commit, base } = run.start;
  const settlesAt = await run.step("since", async () => {
    const hasCi =
      (await run.snapshot.list()).some((path) => path.startsWith(".github/workflows/")) ||
      (await github.checksOf(commit, base)).all.length > 0;
    return Date.now() + toMs(hasCi ? CI_START : options.poll);
  });
  const probe = async (): Promise<News | undefined> => {
    // Before the pull request, whose merge closes the issue too.
    const why = await github.endOf(ticket.mandate);
    const pull = await github.pull(number);
    if (why && pull.state === "open") return { kind: "called off", why };
    const checks = await github.checksOf(pull.head, base);
    const remarks = await feedbackOn(github, number, options.reviewers);
    return newsOf({ pull, checks, remarks }, { ...known, hasSettled: Date.now() >= settlesAt });
  };
  return run.waitFor("checks and reviews", probe, { every: options.poll, deadline: options.patience });
}
