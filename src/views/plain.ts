import { type Block, type Line, type Span, spansOf } from "../base/blocks.ts";
import { scrub } from "../base/scrub.ts";
import { printable } from "../base/text.ts";

/** Every renderer passes text through here first. */
export function safe(text: string): string {
  return scrub(printable(text));
}

/** Only web links become links; the URL is normalised, so it holds no character that could end one. */
export function safeUrl(url: string): string | undefined {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.protocol !== "https:" && parsed?.protocol !== "http:") return undefined;
  return scrub(parsed.href).replace(/[|()`\\[\]]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}

export function utcTime(moment: string): string {
  return `${moment.slice(0, 16).replace("T", " ")} UTC`;
}

/** The words of a span, with no mark-up. */
export function spanText(span: Span): string {
  if (typeof span === "string") return safe(span);
  if ("time" in span) return utcTime(span.time);
  if ("member" in span) return safe(span.name ? `${span.name} (${span.member})` : span.member);
  return safe("code" in span ? span.code : "strong" in span ? span.strong : span.text);
}

export function toPlain(line: Line): string {
  return spansOf(line).map(spanText).join("");
}

export function titleOf(blocks: Block[]): string {
  return safe(blocks.find((block) => block.type === "heading")?.text ?? "sereno");
}

export function blocksToPlain(blocks: Block[]): string {
  return blocks.flatMap(linesOf).map(toPlain).join("\n");
}

function linesOf(block: Block): Line[] {
  if (block.type === "list") return [block.title, ...block.items];
  if (block.type === "facts") return block.facts.map(([label, value]) => [`${label}: `, ...spansOf(value)]);
  return [block.text];
}
