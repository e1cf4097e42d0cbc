import type { Texts } from "../../../src/index.ts";
import { titleOf } from "./markdown.ts";
import { withoutCitations } from "./sources.ts";

export interface Card {
  title: string;
  breaks: string;
  /** The query, or `unobservable — reason`. */
  query: string;
}

/** Watch's cards, which between them must cover every story that was built. */
export function readCards(files: Texts, stories: string[]): { cards: Card[]; faults: string[] } {
  const faults: string[] = [];
  const covered = new Set<string>();
  const cards = Object.entries(files)
    .filter(([name]) => name.startsWith("cards/"))
    .map(([name, markdown]) => {
      const lines = markdown.split("\n");
      const field = (label: string): { place: string; text: string } => {
        const start = new RegExp(`^[-*\\s]*${label}\\**:\\**`, "i");
        const index = lines.findIndex((line) => start.test(line));
        const text = lines[index]?.replace(start, "").trim() ?? "";
        const place = `${name}:${Math.max(index + 1, 1)}`;
        if (!text) faults.push(`${place}: it has no "${label}:" line with text after it`);
        return { place, text };
      };
      for (const id of stories.length > 0 ? field("Covers").text.split(/[\s,`]+/) : [])
        covered.add(id.replace(/\.$/, ""));
      const [breaks, query] = [field("Can break"), field("Query")];
      const none = /^(?:none|n\/a)\b[\s—–:,.-]*(.*)/i.exec(query.text)?.[1];
      const reason = withoutCitations(none ?? "");
      if (none !== undefined && (!reason || !none.includes("[src:")))
        faults.push(`${query.place}: with nothing to observe, write "Query: none — reason [src: …]"`);
      return {
        title: titleOf(markdown) ?? name,
        breaks: withoutCitations(breaks.text),
        query: none === undefined ? withoutCitations(query.text) : `unobservable — ${reason}`,
      };
    });
  return {
    cards,
    faults: [...faults, ...stories.filter((id) => !covered.has(id)).map((id) => `cards/: no card covers ${id}`)],
  };
}
