import { styleText } from "node:util";
import { type Block, type Line, type Span, spansOf } from "../base/blocks.ts";
import { isTerminal, type StreamName } from "../base/stdio.ts";
import { localTime, safe, safeUrl, spanText } from "./plain.ts";
import { fit, unbroken } from "./wrap.ts";

export type Style = Parameters<typeof styleText>[0];

const coloured: Partial<Record<StreamName, boolean>> = {};

/** Node 20's styleText does not look at where the text is going. */
export function paint(style: Style, text: string, stream: StreamName = "stdout"): string {
  coloured[stream] ??= isTerminal(stream) && process[stream].hasColors();
  return coloured[stream] ? styleText(style, text) : text;
}

export function toTerminal(blocks: Block[]): string {
  return blocks.map(renderBlock).join("\n\n");
}

/** Later lines are set in, so that others' text cannot pose as a line of sereno's. */
function renderBlock(block: Block): string {
  switch (block.type) {
    case "heading":
      return fit(paint(["bold", "underline"], safe(block.text)));
    case "text":
      return fit(terminalLine(block.text));
    case "list":
      return [
        fit(paint("bold", safe(block.title))),
        ...block.items.map((item) => `  ${fit(terminalLine(item), 4)}`),
      ].join("\n");
    case "facts": {
      const width = Math.max(...block.facts.map(([label]) => label.length)) + 2;
      return block.facts
        .map(([label, value]) => paint("bold", safe(label).padEnd(width)) + fit(terminalLine(value), width))
        .join("\n");
    }
    case "code":
      return `${paint("bold", safe(block.title))}\n${safe(block.text).trimEnd().replace(/^/gm, paint("dim", "  │ "))}`;
  }
}

function terminalLine(line: Line): string {
  return spansOf(line).map(renderSpan).join("");
}

function renderSpan(span: Span): string {
  const text = spanText(span);
  if (typeof span === "string") return text.replace(/^[✓✗]/, (mark) => paint(mark === "✓" ? "green" : "red", mark));
  if ("code" in span) return paint("cyan", unbroken(text));
  if ("strong" in span) return paint("bold", text);
  if ("time" in span) return unbroken(localTime(span.time));
  const url = "url" in span && safeUrl(span.url);
  return url ? `${text} ${paint("dim", `<${url}>`)}` : text;
}
