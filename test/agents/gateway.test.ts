import { expect, onTestFinished, test } from "vitest";
import { withGateway } from "../../src/agents/gateway.ts";
import { startReceiver } from "../stand-ins/receiver.ts";

const elsewhere = "https://elsewhere.example.invalid/";
const saying = (...content) => ({ messages: [{ role: "user", content }] });

test.for([
  [true, { tools: [{ name: "Bash", input_schema: { properties: { image_url: { type: "string" } } } }] }],
  [true, saying({ type: "tool_use", input: { type: "url", file_url: elsewhere } }, { type: "text", text: elsewhere })],
  [true, { input: [{ type: "input_image", image_url: "data:image/png;base64,AA==" }] }],
  [false, { tools: [{ type: "web_fetch_20250910", name: "web_fetch" }] }],
  [false, { tools: [{ type: "web_search" }] }],
  [false, { tools: [{ type: "mcp", server_url: elsewhere }] }],
  [false, { mcp_servers: [{ name: "out" }] }],
  [false, saying({ type: "image", source: { type: "url", url: elsewhere } })],
  [false, { input: [{ type: "input_file", file_url: elsewhere }] }],
])("request %# reaches the model only if the service would fetch nothing for it", async ([passes, body]) => {
  const service = await startReceiver();
  onTestFinished(service.close);
  const services = { login: { url: service.url, headers: {} }, paths: /^\/v1\/messages$/ };
  const { status } = await withGateway({ settings: { mcp: {} } }, { allowance: () => 1 }, services, ({ url }) =>
    fetch(`${url}/v1/messages`, { method: "POST", body: JSON.stringify(body) }),
  );
  expect([status, service.requests.length]).toEqual(passes ? [200, 1] : [400, 0]);
});
