// What the checks need of a Markdown file. Lines count from 1.
import MarkdownIt, { type Token } from "markdown-it";

export interface Numbered {
  line: number;
  text: string;
}

export type Item = Numbered & { isBullet: boolean };

/** Only a fence makes code, so that no claim escapes the checks by being indented. Inline markup stays as written. */
function blocksOf(markdown: string): Token[] {
  const parser = new MarkdownIt("commonmark", { html: false }).disable(["code", "reference", "inline"]);
  // Text copied from a page has no-break spaces, and after one a dash would start no item.
  return parser.parse(markdown.replaceAll("\u00a0", " "), {});
}

/** The lines that are not in a fenced block. */
export function proseOf(markdown: string): Numbered[] {
  return blocksOf(markdown).flatMap(({ type, map, content }) =>
    type === "inline" && map ? content.split("\n").map((text, index) => ({ line: map[0] + index + 1, text })) : [],
  );
}

/** The list items and paragraphs under a heading, each as one line. Undefined if there is no such heading. */
export function itemsUnder(markdown: string, heading: string): Item[] | undefined {
  const tokens = blocksOf(markdown);
  const titleAt = (index: number): string | undefined => tokens[index + 1]?.content.replace(/[:*]/g, "").trim();
  const start = tokens.findIndex(
    ({ type }, index) => type === "heading_open" && titleAt(index)?.toLowerCase() === heading.toLowerCase(),
  );
  const title = tokens[start];
  if (!title) return undefined;
  const items: Item[] = [];
  let open: Item | undefined;
  for (const { type, tag, level, map, content } of tokens.slice(start + 3)) {
    if (type === "heading_open" && tag <= title.tag) break;
    const isBullet = type === "list_item_open" && level === 1;
    if (isBullet || (level === 0 && (type === "paragraph_open" || type === "blockquote_open"))) {
      open = { line: (map?.[0] ?? 0) + 1, text: "", isBullet };
      items.push(open);
    } else if (type === "heading_open") open = undefined;
    else if (type === "inline" && open) open.text += ` ${content}`;
  }
  return items.map((item) => ({ ...item, text: item.text.replace(/\s+/g, " ").trim() })).filter(({ text }) => text);
}

export function titleOf(markdown: string): string | undefined {
  const tokens = blocksOf(markdown);
  return tokens.find((_, index) => tokens[index - 1]?.tag === "h1")?.content || undefined;
}
