// The commands that call agents, with one that answers at once, so that the time is sereno's and the checks'.
import { strict as assert } from "node:assert";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { BUILD, READY } from "../test/routines/queue/site.ts";
import { usualRules } from "../test/routines/stages/script.ts";
import { scriptAgent } from "../test/support/agent.ts";
import { write } from "../test/support/world.ts";
import { makeHomes, SIZES } from "./homes.ts";
import { measure, millis, type Settings, table } from "./measure.ts";
import { Spans } from "./spans.ts";
import { inWorld, ONE_UPDATE, sereno } from "./world.ts";

/** Each line with its row's label, if it is timed, and the kind of its last proposal. */
const ROUND: [line: string, label?: string, endsIn?: string][] = [
  ["work new planned app-0 --scope upgrade --again"],
  ["work next planned", "`work next`, one stage", "sign"],
  ["work next planned"],
  ["work tickets planned", "`work tickets`", "create-issues"],
  ["work new built app-0 --scope upgrade --again"],
  ["work auto built", "`work auto`, What, Plan and one story", "open-pr"],
];

export function work(settings: Settings): Promise<string> {
  const agent = scriptAgent([BUILD, ...usualRules()], (cleanUp) => process.once("exit", cleanUp));
  return inWorld({ ...ONE_UPDATE, slack: true, github: true, config: { agent: agent.config } }, async (world) => {
    const { young, wide } = await makeHomes(world);
    await world.remote.commit("main", { "src/notes.js": "// Notes\n" });
    const spans = new Spans();
    for (const path of [young, wide]) {
      const take = (line: string) => measure(sereno(world, "--home", path, "--json", ...line.split(" ")), settings);
      const config = parse(readFileSync(join(path, "sereno.yaml"), "utf8"));
      config.repos["app-0"].routines = { review: {}, queue: { poll: "1s", retro: "off" } };
      write(join(path, "sereno.yaml"), stringify(config));
      await take("grant queue app-0 --effects open-pr,merge --for 1d --max 100");
      for (let round = 0; round < (settings.rounds ?? 3); round += 1) {
        for (const [line, label, endsIn] of ROUND) {
          const { ms, stdout } = await take(line);
          if (!label) continue;
          assert.equal(JSON.parse(stdout).proposals.at(-1).effect.kind, endsIn);
          spans.add(label, path, ms);
        }
        world.remote.addIssue({ labels: [READY] });
        spans.add("`queue`, one issue to its merge", path, (await take("queue app-0")).ms);
        assert(world.remote.pulls.at(-1).merged);
      }
    }
    // Printed here, since deleting 100,000 runs can take minutes.
    console.log(table("Commands that call agents", ["Command", ...SIZES], spans.rows(millis)));
    return "";
  });
}
