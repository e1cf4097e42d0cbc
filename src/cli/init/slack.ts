import { isDeepStrictEqual } from "node:util";
import { BadInput } from "../../base/problem.ts";
import { usesSlack } from "../../config/audience.ts";
import type { Config } from "../../config/config.ts";
import { editConfig, setKey } from "./config-file.ts";
import { savedSecret } from "./secrets-file.ts";
import type { Setup } from "./setup.ts";
import { slackTokens } from "./slack-tokens.ts";
import { type Place, tryButton } from "./slack-trial.ts";

const ID = /(?:^|\/)([CGDUW][A-Z0-9]+)(?:$|[/?])/;

/** The place is written down only once a press has come back from it. */
export async function setUpSlack(setup: Setup, config: Config): Promise<void> {
  const { home, flags, talk } = setup;
  const plan = await planOf(setup, config);
  if (plan === "none") return;
  const tokensOf = (): unknown[] => [savedSecret(setup, "SLACK_BOT_TOKEN"), savedSecret(setup, "SLACK_APP_TOKEN")];
  const before = tokensOf();
  const draft = { ...config, secrets: await slackTokens(setup, config, plan === "afresh") };
  const saved: Place = { channel: config.slack.channel, approvers: config.slack.approvers ?? [] };
  const given = { channel: flags.channel ?? saved.channel, approvers: flags.approver ?? saved.approvers };
  const isSame = isDeepStrictEqual([given, tokensOf()], [saved, before]);
  const isPlaced = given.channel !== undefined || given.approvers.length > 0;
  // The repositories may each have a place of their own.
  if (plan === "keep" && usesSlack(config) && (!isPlaced || (isSame && saved.approvers.length > 0)))
    return talk.done("Slack: as it was, and its tokens work.");

  let mustAsk = talk.canAsk && (!isPlaced || plan === "move" || plan === "afresh");
  const place = await talk.untilItWorks(async () => {
    const asked = mustAsk ? await askPlace(setup, given) : given;
    mustAsk = true;
    if (asked.approvers.length === 0 && !(talk.canAsk && flags.test))
      throw new BadInput(
        "Slack needs an approver.",
        "Add --approver with your member ID (profile, ⋮, Copy member ID).",
      );
    return flags.test ? tryButton(setup, draft, asked) : asked;
  });
  editConfig(home, (document) => {
    setKey(document, ["slack", "channel"], place.channel);
    if (!isDeepStrictEqual(place.approvers, saved.approvers)) setKey(document, ["slack", "approvers"], place.approvers);
  });
  talk.done(`Slack: ${place.approvers.join(", ")} will be asked in ${place.channel ?? "a direct message"}.`);
}

async function planOf({ flags, talk }: Setup, config: Config): Promise<"none" | "keep" | "test" | "move" | "afresh"> {
  if (!flags.slack) return "none";
  if (flags.channel || flags.approver) return "keep";
  if (usesSlack(config)) {
    if (!talk.canAsk) return "keep";
    return talk.select("Slack is set up.", [
      { value: "keep", label: "Keep it" },
      { value: "test", label: "Send a test message" },
      { value: "move", label: "Ask somewhere else" },
      { value: "afresh", label: "Use another app" },
    ]);
  }
  if (talk.canAsk && (await talk.confirm("Should sereno ask you on Slack?"))) return "test";
  talk.tell(`No Slack: \`sereno status\` shows what waits for you.${talk.canAsk ? "" : " --approver sets Slack up."}`);
  return "none";
}

async function askPlace({ talk }: Setup, { approvers }: Place): Promise<Place> {
  talk.tell(
    "For a channel: type /invite @sereno in it, then right-click its name and copy its link.\nFor a direct message: open your profile, then ⋮ and Copy member ID.",
  );
  const typed = await talk.text("Paste the channel's link, or your member ID", (text) =>
    ID.test(text) ? undefined : "That holds no ID such as C012AB3CD or U012AB3CD.",
  );
  const id = ID.exec(typed)?.[1] ?? "";
  if (/^[CGD]/.test(id)) return { channel: id, approvers };
  return { channel: undefined, approvers: [...new Set([id, ...approvers])] };
}
