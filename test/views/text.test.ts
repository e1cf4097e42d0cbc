import fc from "fast-check";
import { expect, test } from "vitest";
import { registerSecret } from "../../src/base/scrub.ts";
import { toMarkdown } from "../../src/views/markdown.ts";
import { toSlack } from "../../src/views/slack.ts";
import { toTerminal } from "../../src/views/terminal.ts";

const SECRET = "a-registered-secret";
registerSecret(SECRET);

const pieces = [
  "<!channel>",
  "<@U1>",
  "<https://a.example|b>",
  "&",
  "`",
  "```",
  "*",
  "_",
  "\n",
  "\r",
  "\u001b[2J",
  "\u001b]8;;x\u0007",
  "\u202e",
  "@team",
  "fixes #1",
  "<img src=x>",
  "[a](b)",
  " ",
  "word",
  "😀",
  SECRET,
];
const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
const long = fc.tuple(text, fc.constantFrom(1, 1, 1, 400)).map(([part, times]) => part.repeat(times));
const span = fc.oneof(
  long,
  fc.record({ code: long }),
  fc.record({ strong: text }),
  fc.record({ text, url: text }),
  fc.record({ member: text }),
);
const line = fc.array(span, { maxLength: 3 });
const block = fc.oneof(
  fc.record({ type: fc.constant("heading"), text: long }),
  fc.record({ type: fc.constant("text"), text: line }),
  fc.record({ type: fc.constant("list"), title: text, items: fc.array(line, { maxLength: 30 }) }),
  fc.record({ type: fc.constant("facts"), facts: fc.array(fc.tuple(text, line), { minLength: 1, maxLength: 4 }) }),
  fc.record({ type: fc.constant("code"), title: text, text: long }),
);
const holds = (blocks, check) => fc.assert(fc.property(blocks, check), { seed: 2, numRuns: 60 });

test("on Slack others' text opens no mention or link, and a message of any size fits with its effect", () => {
  holds(fc.array(block, { maxLength: 60, size: "max" }), (blocks) => {
    const message = toSlack([...blocks, { type: "facts", facts: [["Effect", "Open a PR; no merge."]] }]);
    const texts = message.blocks.map((part) => part.text.text);
    expect([message.text, ...texts].join()).not.toMatch(new RegExp(`[<>]|${SECRET}`));
    expect(message.blocks.length).toBeLessThanOrEqual(48);
    expect(texts.join("").length).toBeLessThan(13_000);
    for (const part of message.blocks)
      expect(part.text.text.length).toBeLessThanOrEqual(part.type === "header" ? 150 : 3000);
    expect(texts.at(-1)).toBe("*Effect:* Open a PR; no merge.");
  });
});

test("in the terminal others' text moves no cursor", () => {
  holds(fc.array(block, { maxLength: 4 }), (blocks) => {
    expect(toTerminal(blocks)).not.toMatch(new RegExp(`[^\\P{Cc}\\n]|\\u202e|${SECRET}`, "u"));
  });
});

test("on GitHub others' text is no mark-up, mention or reference", () => {
  holds(text, (words) => {
    expect(toMarkdown([{ type: "text", text: words }]).replace(/\\.|&#8203;/g, "·")).not.toMatch(/[<>[\]`*_\n]|[@#]\w/);
  });
  expect(toMarkdown([{ type: "text", text: "fixes #1" }])).toBe("fixes \\#&#8203;1");
  expect(toMarkdown([{ type: "code", title: "log", text: "```\n@team" }])).toBe("### log\n````\n```\n@team\n````");
  expect(toMarkdown([{ type: "text", text: { text: "notes", url: "javascript:alert(1)" } }])).toBe("notes");
});

test("Slack's emphasis marks are left alone where they could do nothing", () => {
  const shown = (words) => toSlack([{ type: "text", text: words }]).blocks[0].text.text;
  expect(shown("America_New_York ~1.2.3 to ~1.2.4, 2 * 3")).toBe("America_New_York ~1.2.3 to ~1.2.4, 2 * 3");
  expect(shown("*Approved* by you")).toBe("∗Approved* by you");
});
