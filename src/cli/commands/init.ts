import { join } from "node:path";
import * as z from "zod";
import type { Block, Line } from "../../base/blocks.ts";
import { asProblem, BadInput, Problem } from "../../base/problem.ts";
import { duration } from "../../base/time.ts";
import { validate } from "../../base/validate.ts";
import { audienceOf } from "../../config/audience.ts";
import type { Config } from "../../config/config.ts";
import { configFile } from "../../config/file-schema.ts";
import { MANUAL } from "../../config/schedules.ts";
import { nextStart } from "../../schedule/overview.ts";
import { cronFault, zoneFault } from "../../schedule/period.ts";
import { catalogueOf, routineNames } from "../catalogue.ts";
import { openContext } from "../context.ts";
import { editConfig, SCHEMA_FILE, setKey, writeOwnFile } from "../init/config-file.ts";
import { Dialogue } from "../init/dialogue.ts";
import { editorSchema } from "../init/editor-schema.ts";
import { setUpGitHub } from "../init/github.ts";
import { addRepos, chooseRepos, shortPath } from "../init/repos.ts";
import { type ServiceOutcome, setUpService } from "../init/service.ts";
import type { InitFlags, Setup } from "../init/setup.ts";
import { setUpSlack } from "../init/slack.ts";
import { canPrompt, print } from "../output.ts";
import { remedyOf } from "../remedy.ts";

export async function main(flags: InitFlags, given: string[]): Promise<void> {
  checkFlags(flags);
  const { home, config: found } = openContext(flags);
  const setup = { home, flags, talk: new Dialogue(canPrompt(flags) && !flags.yes) };
  const config = (): Config => openContext(flags).config;
  try {
    const apiUrl = flags.githubApi ?? found.github.apiUrl;
    const chosen = await chooseRepos(setup, { ...found, github: { apiUrl } }, given);
    await writeBasics(setup, found);
    const github = await setUpGitHub(setup, config(), chosen);
    const added = await addRepos(setup, chosen);
    await setUpSlack(setup, config());
    const service = await setUpService(setup, openContext(flags));
    setup.talk.end();

    const { path } = config();
    const next = nextStart(config(), new Date());
    const result = { config: path, added, github, slack: audienceOf(config()), service, next };
    print(flags, result, () => ending(path, service, next));
  } catch (error) {
    const problem = asProblem(error);
    throw new (problem instanceof BadInput ? BadInput : Problem)(problem.message, remedyOf(problem), { cause: error });
  }
}

function checkFlags(flags: InitFlags): void {
  const free = (faultOf: (text: string) => string | undefined): z.ZodType =>
    z
      .string()
      .refine((text) => !faultOf(text), { error: ({ input }) => faultOf(String(input)) })
      .optional();
  const slack = configFile.shape.slack.unwrap().shape;
  const schema = z.object({
    timezone: free(zoneFault),
    schedule: free((cron) => (cron === MANUAL ? undefined : cronFault(cron))),
    channel: slack.channel,
    approver: slack.approvers,
    wait: duration,
    githubApi: slack.apiUrl,
    slackApi: slack.apiUrl,
  });
  validate(schema, flags, () => "The command line", "`sereno init --help` lists the flags.");
}

async function writeBasics({ home, flags }: Setup, { timezone }: Config): Promise<void> {
  home.prepare();
  editConfig(home, (document) => {
    setKey(document, ["timezone"], flags.timezone ?? timezone);
    if (flags.githubApi) setKey(document, ["github", "apiUrl"], flags.githubApi);
    if (flags.slackApi) setKey(document, ["slack", "apiUrl"], flags.slackApi);
  });
  // A routine that does not load is reported if it is scheduled, and may otherwise be half written.
  const loaded = await Promise.allSettled(routineNames(home).map((name) => catalogueOf(home)(name)));
  const routines = loaded.flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
  writeOwnFile(home, join(home.path, SCHEMA_FILE), `${JSON.stringify(editorSchema(routines), null, 1)}\n`);
}

function ending(path: string, service: ServiceOutcome, next: string | undefined): Block[] {
  const night: Line = !next
    ? "Nothing is scheduled."
    : service === "skipped"
      ? [{ time: next }, ", once you have run ", { code: "sereno install" }]
      : [{ time: next }, service === "installed" ? ". What is due already starts now." : ""];
  const facts: [string, Line][] = [
    ["Settings", shortPath(path)],
    ["Next start", night],
    ["Try it all", { code: "sereno doctor" }],
    ["Each morning", { code: "sereno status" }],
  ];
  return [{ type: "facts", facts }];
}
