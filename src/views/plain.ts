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

/** In the reader's zone. By arithmetic, since a first use of Intl costs more than the rest of a command. */
export function localTime(moment: string, unit: "minute" | "second" = "minute"): string {
  const offset = -new Date(moment).getTimezoneOffset();
  const wall = new Date(Date.parse(moment) + offset * 60_000).toISOString();
  const hours = new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
  return `${wall.slice(0, unit === "minute" ? 16 : 19).replace("T", " ")} ${offset === 0 ? "UTC" : (offset > 0 ? "+" : "-") + hours}`;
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
