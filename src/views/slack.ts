import { type Block, type Line, type Span, spansOf } from "../base/blocks.ts";
import { clip } from "../base/text.ts";
import { safe, safeUrl, spanText, titleOf } from "./plain.ts";

// Below Slack's own limits, leaving room for the buttons and their hint.
const SECTION_LENGTH = 2_900;
const MESSAGE_LENGTH = 11_000;
const MOST_BLOCKS = 44;
const HEADER_LENGTH = 150;

export type SlackBlock = { type: string } & Record<string, unknown>;

export interface SlackMessage {
  text: string;
  blocks: SlackBlock[];
}

/** A message too long for Slack loses the ends of its longest lists, never its last blocks: they hold the effect. */
export function toSlack(blocks: Block[]): SlackMessage {
  const title = titleOf(blocks);
  const body = blocks.filter(({ type }) => type !== "heading");
  const kept = body.length > MOST_BLOCKS ? [...body.slice(0, MOST_BLOCKS - 7), CUT, ...body.slice(-6)] : body;
  let sections = kept.map((block) => renderBlock(block, SECTION_LENGTH));
  for (let room = SECTION_LENGTH * 0.8; sections.join("").length > MESSAGE_LENGTH && room > 200; room *= 0.8) {
    sections = kept.map((block, index) =>
      renderBlock(block, index < kept.length - 2 ? Math.floor(room) : SECTION_LENGTH),
    );
  }
  const header = {
    type: "header",
    text: { type: "plain_text", text: clip(escapeText(title), HEADER_LENGTH), emoji: false },
  };
  return {
    text: escapeText(clip(title, 500)),
    blocks: [
      ...(body.length < blocks.length ? [header] : []),
      ...sections.filter(Boolean).map((text) => ({ type: "section", text: mrkdwn(text) })),
    ],
  };
}

export function mrkdwn(text: string): object {
  return { type: "mrkdwn", text, verbatim: true };
}

const SEE_THE_REST = "`sereno show` has the rest";
const CUT: Block = { type: "text", text: ["… ", { code: "sereno show" }, " has the rest"] };

function renderBlock(block: Block, room: number): string {
  switch (block.type) {
    case "heading":
    case "text":
      return fitLine(block.text, room);
    case "list": {
      const title = `*${fitLine(block.title, room / 4)}*`;
      return fitLines(
        [title, ...block.items.map((item) => `• ${fitLine(item, room / 2)}`.replace(/^• (?=[✓✗–])/, ""))],
        room,
      );
    }
    case "facts":
      return fitLines(
        block.facts.map(
          ([label, value]) =>
            `*${fitLine(label, 100)}:* ${fitLine(value, (room - 250) / Math.min(2, block.facts.length))}`,
        ),
        room,
      );
    case "code": {
      const title = `*${fitLine(block.title, room / 4)}*`;
      const lines = safe(block.text).trimEnd().replaceAll("```", "ˋˋˋ").split("\n");
      return `${title}\n\`\`\`\n${fitLines(
        lines.map((line) => escapeText(clip(line, 300))),
        room - title.length - 10,
      )}\n\`\`\``;
    }
  }
}

function fitLines(lines: string[], room: number): string {
  let used = 0;
  const fitting = lines.findIndex((line) => {
    used += line.length + 1;
    return used > room - 60;
  });
  return (
    fitting < 0 ? lines : [...lines.slice(0, fitting), `… and ${lines.length - fitting} more lines; ${SEE_THE_REST}`]
  ).join("\n");
}

/** A line that is too long goes as plain words, since a cut through mark-up could leave it open. */
function fitLine(line: Line, room: number): string {
  const spans = spansOf(line);
  const whole = spans.map(renderSpan).join("");
  if (whole.length <= room) return whole;
  return clip(inert(spans.map(spanText).join("")), Math.floor(room)).replace(/&[a-z]*…$/, "…");
}

function renderSpan(span: Span): string {
  const text = spanText(span);
  if (typeof span === "string") return inert(text);
  if ("code" in span) return `\`${escapeText(text.replaceAll("`", "ˋ").replaceAll("\n", " "))}\``;
  if ("strong" in span) return `*${inert(text).replaceAll("*", "∗")}*`;
  if ("time" in span)
    return `<!date^${Math.floor(Date.parse(span.time) / 1000)}^{date_short_pretty} at {time}|${text}>`;
  if ("member" in span) return /^[UW][A-Z0-9]+$/.test(span.member) ? `<@${span.member}>` : inert(text);
  const url = safeUrl(span.url);
  return url ? `<${escapeText(url)}|${inert(text)}>` : inert(text);
}

export function escapeText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const LOOK_ALIKES: Record<string, string> = { "*": "∗", _: "ˍ", "~": "∼", "`": "ˋ" };

/** Slack has no escape for its emphasis marks, so one that could open a span gives way to a look-alike. */
function inert(text: string): string {
  const opening = /`|(?<![\p{L}\p{N}])([*_~])(?=\S.{0,300}?\1(?![\p{L}\p{N}]))/gu;
  return escapeText(text.replaceAll("\n", " ")).replace(opening, (mark) => LOOK_ALIKES[mark] ?? mark);
}
