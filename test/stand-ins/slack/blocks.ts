// Block Kit's shapes and documented limits, and reading a message as a person would.
import * as z from "zod";

const plain = (max: number) => z.looseObject({ type: z.literal("plain_text"), text: z.string().min(1).max(max) });
const text = (max: number) => plain(max).extend({ type: z.enum(["plain_text", "mrkdwn"]) });
const id = z.string().max(255).optional();
const isUnique = (ids: unknown[]) => new Set(ids.filter(Boolean)).size === ids.filter(Boolean).length;
const block = <T extends z.ZodRawShape>(type: string, shape: T) =>
  z.strictObject({ type: z.literal(type), block_id: id, ...shape });

const element = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("button"),
    text: plain(75),
    action_id: id,
    value: z.string().min(1).max(2000).optional(),
    url: z.string().max(3000).optional(),
    style: z.enum(["primary", "danger"]).optional(),
    accessibility_label: z.string().max(75).optional(),
    confirm: z.looseObject({ title: plain(100), text: text(300), confirm: plain(30), deny: plain(30) }).optional(),
  }),
  z.looseObject({
    type: z.literal("plain_text_input"),
    action_id: id,
    placeholder: plain(150).optional(),
    max_length: z.number().max(3000).optional(),
  }),
  z.looseObject({ type: z.enum(["static_select", "multi_static_select", "checkboxes", "radio_buttons", "overflow"]) }),
]);

const anyBlock = z.discriminatedUnion("type", [
  block("section", {
    text: text(3000).optional(),
    fields: z.array(text(2000)).min(1).max(10).optional(),
    accessory: element.optional(),
    expand: z.boolean().optional(),
  }).refine((section) => section.text ?? section.fields, "needs text or fields"),
  block("header", { text: plain(150) }),
  block("divider", {}),
  block("context", { elements: z.array(text(3000)).min(1).max(10) }),
  block("actions", {
    elements: z
      .array(element)
      .min(1)
      .max(25)
      .refine((all) => isUnique(all.map((one) => one.action_id)), "action_id must be unique"),
  }),
  block("markdown", { text: z.string().min(1).max(12_000) }),
  block("rich_text", { elements: z.array(z.looseObject({ type: z.string() })).min(1) }),
  block("input", {
    label: plain(2000),
    element,
    hint: plain(2000).optional(),
    optional: z.boolean().optional(),
    dispatch_action: z.boolean().optional(),
  }),
]);
const blockList = (max: number) =>
  z
    .array(anyBlock)
    .max(max)
    .refine((all) => isUnique(all.map((one) => one.block_id)), "block_id must be unique");

export const messageBlocks = blockList(50);
export const modal = z
  .looseObject({
    type: z.literal("modal"),
    title: plain(24),
    submit: plain(24).optional(),
    close: plain(24).optional(),
    private_metadata: z.string().max(3000).optional(),
    callback_id: id,
    blocks: blockList(100),
  })
  .refine((view) => view.submit ?? view.blocks.every((one) => one.type !== "input"), "an input needs submit");

/** A block, or anything inside one. */
export interface Part {
  type: string;
  block_id?: string;
  action_id?: string;
  value?: string;
  url?: string;
  style?: string;
  text?: string | Part;
  fields?: Part[];
  elements?: Part[];
  element?: Part;
  accessory?: Part;
}
export interface Shown {
  text: string;
  blocks?: Part[];
}

/** The words on screen, as sent (still escaped): the blocks' if there are any, without button labels. */
export function textOf({ text, blocks }: Shown): string {
  return blocks?.length ? blocks.flatMap(wordsOf).join("\n") : text;
}

function wordsOf(part: Part): string[] {
  if (part.type === "button") return [];
  if (typeof part.text === "string") return [part.text];
  const words = [...(part.text ? [part.text] : []), ...(part.fields ?? []), ...(part.elements ?? [])].flatMap(wordsOf);
  return part.type.startsWith("rich_text_") && part.type !== "rich_text_list" ? [words.join("")] : words;
}

export const labelOf = (button: Part): string => wordsOf(button.text as Part).join("");

export function findButtons({ blocks = [] }: Shown): Part[] {
  return blocks.flatMap(({ block_id, elements = [], accessory }) =>
    [...elements, ...(accessory ? [accessory] : [])]
      .filter((part) => part.type === "button")
      .map((button) => ({ ...button, block_id })),
  );
}
