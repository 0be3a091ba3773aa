// Drives a server with the official TypeScript client, and prints what it saw as JSON.
// Usage: node client.mjs NODE_MODULES VERSION (URL | COMMAND ARGUMENT...)
import { createRequire } from "node:module";

const [modules, version, target, ...args] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const uri = "agent-bundle://notices/inbox";
const modern = version >= "2026";
const client = new Client(
  { name: "test", version: "1" },
  modern
    ? { versionNegotiation: { mode: { pin: version } } }
    : { supportedProtocolVersions: [version] },
);
const updated = new Promise((resolve) =>
  client.setNotificationHandler("notifications/resources/updated", (n) => resolve(n.params.uri)),
);
await client.connect(
  target.startsWith("http:")
    ? new StreamableHTTPClientTransport(new URL(target), {
        requestInit: { headers: { Authorization: `Bearer ${process.env.TELLWIRE_TOKEN}` } },
      })
    : new StdioClientTransport({ command: target, args, env: process.env }),
);

const call = (name, values = {}) => client.callTool({ name, arguments: values });
const seen = {
  version: client.getNegotiatedProtocolVersion(),
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  resources: (await client.listResources()).resources.map((resource) => resource.uri),
  posted: await call("post", { template: "to myself" }),
  refused: await call("post", { template: 7 }),
};
await (modern ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));

// The test posts from another process when it reads this line.
console.log("subscribed");
seen.updated = await updated;
seen.inbox = (await client.readResource({ uri })).contents[0].text;
seen.drained = await call("drain");
seen.drainedAgain = await call("drain");
await client.close();
console.log(JSON.stringify(seen));
