// The model's service can search, fetch and call servers on a request's behalf, which would be a way out of the sandbox.

const SERVICE_TOOL = /^(web_|mcp(_|$)|code_(execution|interpreter)|file_search|image_generation|container|url$)/;
const ADDRESS_KEY = /^(image_url|file_url|server_url|mcp_servers)$/;

/** What in a request would have the service reach out, if anything. */
export function reachOf(value: unknown): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const type = "type" in value && typeof value.type === "string" ? value.type : "";
  if (SERVICE_TOOL.test(type)) return type;
  for (const [key, item] of Object.entries(value)) {
    // A tool's own schema and arguments are the agent's to fill, and the service only reads them.
    if (key === "input_schema" || key === "parameters" || key === "schema" || (key === "input" && type === "tool_use"))
      continue;
    if (ADDRESS_KEY.test(key) && !(typeof item === "string" && item.startsWith("data:"))) return key;
    const found = reachOf(item);
    if (found) return found;
  }
  return undefined;
}
