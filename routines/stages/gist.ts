// What a gate shows of a stage's files.
import { type Block, clip, list, type Texts } from "../../src/index.ts";
import { says } from "./ask.ts";
import { itemsUnder } from "./checks/markdown.ts";
import type { Inspection } from "./inspect.ts";

const ITEMS_SHOWN = 12;
const FILES_SHOWN = 20;

/** Enough to decide on, for someone who cannot open the folder. */
export function gist(files: Texts, { plan, commands }: Inspection): Block[] {
  const under = (heading: string): string[] =>
    shortened(
      (itemsUnder(files["handoff.md"] ?? "", heading) ?? [])
        .map(({ text }) => text)
        .filter((text) => !says(text, "none")),
    );
  const lead = ["decision-memo.md", "intent.md"].find((name) => files[name]);
  return [
    ...(lead ? [{ type: "code", title: lead, text: clip(files[lead] ?? "", 2_000) } satisfies Block] : []),
    ...list(
      "Waves",
      plan?.waves.map((wave, index) => `${index + 1}. ${wave.map(({ id, title }) => `${id} ${title}`).join("; ")}`) ??
        [],
    ),
    ...list("Decisions", under("Decisions")),
    ...list("Unknowns", under("Unknowns")),
    ...list("Cited commands", shortened(commands)),
  ];
}

export function fileBlocks(files: Texts): Block[] {
  return Object.entries(files)
    .slice(0, FILES_SHOWN)
    .map(([name, text]) => ({ type: "code", title: name, text: clip(text, 6_000) }));
}

export function shortened(items: string[]): string[] {
  const more = items.length > ITEMS_SHOWN ? [`… and ${items.length - ITEMS_SHOWN} more`] : [];
  return [...items.slice(0, ITEMS_SHOWN).map((item) => clip(item, 400)), ...more];
}
