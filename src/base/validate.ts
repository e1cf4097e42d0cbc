import { closest, distance } from "fastest-levenshtein";
import * as z from "zod";
import { BadInput } from "./problem.ts";

export type Path = readonly PropertyKey[];
/** Names the place of a key for a person, such as "sereno.yaml:12". */
export type Locate = (path: Path) => string;

/** Parses a person's input, or throws one message that names each fault's place and cause. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, locate: Locate, remedy: string): T {
  const result = schema.safeParse(value, { error: explain });
  if (result.success) return result.data;
  const issues = result.error.issues.flatMap(mostSpecific);
  const reread = issues.reduce(asMeant, value);
  if (!Object.is(reread, value)) return validate(schema, reread, locate, remedy);
  const faults = issues.map((issue) => {
    const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return `${locate(path)}: ${path.length > 0 ? path.join(".") : "it"} ${issue.message}`;
  });
  throw new BadInput(faults.slice(0, 10).join("\n"), remedy);
}

/** ` Did you mean "x"?` when one of the names is near enough, else nothing. */
export function suggest(typed: string, names: readonly string[]): string {
  if (names.length === 0) return "";
  const nearest = closest(typed, names);
  return distance(typed.toLowerCase(), nearest.toLowerCase()) <= 2 ? ` Did you mean "${nearest}"?` : "";
}

/** "5" where a number is wanted, and yes or off where true or false is, can mean only one thing. */
function asMeant(value: unknown, issue: z.core.$ZodIssue): unknown {
  if (issue.code !== "invalid_type") return value;
  const reread = (item: unknown, [key, ...rest]: Path): unknown => {
    if (key === undefined) return typeof item === "string" ? readAs(issue.expected, item) : item;
    if (typeof item !== "object" || item === null) return item;
    const child = reread(Reflect.get(item, key), rest);
    return Object.is(child, Reflect.get(item, key))
      ? item
      : Object.assign(Array.isArray(item) ? [...item] : { ...item }, { [key]: child });
  };
  return reread(value, issue.path);
}

function readAs(expected: string, text: string): unknown {
  if (expected === "boolean" && /^(true|yes|on|false|no|off)$/i.test(text)) return /^(true|yes|on)$/i.test(text);
  return expected === "number" && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}

/** Of a union's branches, the one that got past the value's type has the fault worth showing. */
function mostSpecific(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const entered = issue.errors.find((faults) =>
    faults.every((f) => f.path.length > 0 || f.code === "unrecognized_keys"),
  );
  return entered?.flatMap((fault) => mostSpecific({ ...fault, path: [...issue.path, ...fault.path] })) ?? [issue];
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  array: "a list",
  object: "a map of keys",
  record: "a map of keys",
  boolean: "true or false",
  number: "a number",
  int: "a whole number",
};

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys": {
      const keys = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      return `is not a known key.${suggest(issue.keys[0] ?? "", keys) || ` The keys here: ${keys.join(", ")}.`}`;
    }
    case "invalid_type":
      return issue.input === undefined ? "is missing" : `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be ${issue.values.join(" or ")}`;
    case "invalid_key":
      return issue.issues[0]?.message;
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}` : "is too short";
    case "too_big":
      return issue.origin === "number" ? `must be at most ${issue.maximum}` : "is too long";
    default:
      return undefined;
  }
}
