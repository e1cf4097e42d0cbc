// An MCP server with one tool to list and one to leave out. It notes each call in the file it is given.
const { appendFileSync } = require("node:fs");

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === "tools/call") appendFileSync(process.argv[2], `${params.name}\n`);
    const results = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "wiki", version: "1" },
      },
      "tools/list": {
        tools: ["look_up", "wipe_all"].map((name) => ({ name, description: name, inputSchema: { type: "object" } })),
      },
      "tools/call": { content: [{ type: "text", text: "The wiki says teal." }] },
    };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
  });
