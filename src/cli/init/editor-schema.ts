// sereno.yaml's JSON Schema, for editors. It must never underline what sereno accepts.
import * as z from "zod";
import { configFile } from "../../config/file-schema.ts";
import type { Routine } from "../../engine/api.ts";

type Schema = z.core.JSONSchema.BaseSchema;

export function editorSchema(routines: Routine[]): Schema {
  const options = routines.map(({ name, description, options }) => {
    // A required option may come from `defaults` or the command line.
    const { required: _, $schema: __, ...schema } = convert(options ?? z.object({}));
    return { name, schema: { description, ...schema } };
  });
  return convert(configFile, (schema) => {
    const list = schema.properties?.routines;
    const entry = typeof list === "object" && list.additionalProperties;
    if (typeof list !== "object" || typeof entry !== "object") return;
    list.properties = Object.fromEntries(
      options.map(({ name, schema: own }) => [
        name,
        { additionalProperties: false, ...own, properties: { ...entry.properties, ...own.properties } },
      ]),
    );
  });
}

function convert(root: z.ZodType, finish?: (schema: Schema) => void): Schema {
  const converted = z.toJSONSchema(root, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      if (def.type === "pipe" && def.in._zod.def.type === "transform") jsonSchema.shorthand = true;
      if ("coerce" in def && def.coerce) jsonSchema.shorthand = true;
    },
  });
  return JSON.parse(JSON.stringify(converted), (_key, value: unknown) => {
    if (typeof value !== "object" || value === null) return value;
    const { shorthand, ...schema } = value as Schema;
    if (schema.type === "object") finish?.(schema);
    if (shorthand === true) return withShorthand(schema);
    // A key with nothing after it counts as absent.
    return schema.type === "object" ? { ...schema, type: ["object", "null"] } : value;
  });
}

/** What a preprocess takes cannot be read from it: a lone item for a list, a word or a list for a map. */
function withShorthand(schema: Schema): Schema {
  if (schema.type !== "array") return { anyOf: [schema, { not: { type: "object" } }] };
  const item = { allOf: [schema.items as Schema, { not: { type: "array" } } as Schema] };
  return { anyOf: [schema, item, { type: "boolean" }] };
}
