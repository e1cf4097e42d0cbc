// The text of sereno.yaml as checked data.
import { memo, stampOf } from "../base/memo.ts";
import { type Locate, validate } from "../base/validate.ts";
import { parseYaml, type YamlFile } from "../base/yaml.ts";
import { type ConfigFile, configFile } from "./file-schema.ts";

export const CONFIG_REMEDY = "Correct that line. docs/config.md lists every key.";

/** These URLs are secrets, so the memo holds only where in the text they stand. */
const PRIVATE = ["webhook", "heartbeat"] as const;

interface Parsed {
  /** The text's stamp. */
  of: string;
  file: ConfigFile;
  cuts: { key: (typeof PRIVATE)[number]; start: number; end: number }[];
}

/** Text that is as it last was is not validated again, and is parsed only if a place in it has to be named. */
export function parseConfig(text: string, path: string): { file: ConfigFile; locate: Locate } {
  let parsed: YamlFile | undefined;
  const parse = (): YamlFile => {
    parsed ??= parseYaml(text, path);
    return parsed;
  };
  const locate: Locate = (keys) => parse().locate(keys);
  const of = stampOf(path, text);
  const check = (): Parsed => {
    const file = validate(configFile, withoutBlanks(parse().value ?? {}), locate, CONFIG_REMEDY);
    const cuts = PRIVATE.flatMap((key) => {
      const url = file[key];
      return url && text.includes(url) ? [{ key, start: text.indexOf(url), end: text.indexOf(url) + url.length }] : [];
    });
    for (const { key } of cuts) delete file[key];
    return { of, file, cuts };
  };
  const { file, cuts } = memo("config", check, (known) => known.of === of);
  const urls = cuts.map(({ key, start, end }) => [key, text.slice(start, end)]);
  return { file: { ...file, ...Object.fromEntries(urls) }, locate };
}

/** A key with nothing after it counts as absent, except that a bare routine's name asks for that routine. */
function withoutBlanks(value: unknown, parent?: string): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const isNamed = parent === "routines" || parent === "repos";
  const entries = Object.entries(value).filter(([, item]) => item !== null || isNamed);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutBlanks(item ?? {}, key)]));
}
