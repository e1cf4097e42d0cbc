// Checks replies against GitHub's published OpenAPI description, which is installed on first use.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Ajv, type ValidateFunction } from "ajv";
import { execa } from "execa";

const FILE = join(import.meta.dirname, "node_modules/@octokit/openapi/generated/api.github.com.json");

/** Ajv takes OpenAPI's `nullable` only beside a `type`. */
function allowNull(_key: string, value: { nullable?: unknown } | null): unknown {
  if (typeof value?.nullable !== "boolean") return value;
  const { nullable, ...schema } = value;
  return nullable ? { anyOf: [schema, { type: "null" }] } : schema;
}

const withNulls = (schema: object): object => JSON.parse(JSON.stringify(schema), allowNull);

/** The checker takes an operation such as "GET /repos/{owner}/{repo}", and lists what is wrong with a reply. */
export async function loadChecker(): Promise<(operation: string, status: number, body: unknown) => string[]> {
  if (!existsSync(FILE)) await execa("npm", ["ci", "--ignore-scripts", "--no-audit"], { cwd: import.meta.dirname });
  const { paths, components } = JSON.parse(await readFile(FILE, "utf8"));
  const ajv = new Ajv({
    strict: false,
    validateFormats: false,
    validateSchema: false,
    inlineRefs: false,
    code: { optimize: false },
  });
  ajv.addSchema({ components: { schemas: withNulls(components.schemas) } }, "github");

  const compiled = new Map<string, ValidateFunction>();

  return (operation, status, body) => {
    const [method = "", path = ""] = operation.split(" ");
    const listed = paths[path]?.[method.toLowerCase()]?.responses[status];
    if (!listed) return [`${operation} is not described as answering ${status}`];
    const response = listed.$ref ? components.responses[listed.$ref.split("/").at(-1)] : listed;
    const schema = JSON.stringify(withNulls(response.content?.["application/json"].schema ?? {}));
    const validate = compiled.get(schema) ?? ajv.compile(JSON.parse(schema.replaceAll('"#/', '"github#/')));
    compiled.set(schema, validate);
    validate(body);
    return (validate.errors ?? []).map((error) => `${operation} ${status}: ${error.instancePath} ${error.message}`);
  };
}
