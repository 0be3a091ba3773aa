// node replay_opencode.mjs INDEX_JS CAPTURES: makes the captured calls of a shim, in their order.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [shim, captures] = process.argv.slice(2);
const sessions = new Map();
const client = { session: { get: async ({ path }) => ({ data: sessions.get(path.id) }) } };
const plugin = (await import(pathToFileURL(shim))).default;
const hooks = await plugin.server({ client, directory: "/example/ws" });
// Only a hook's first argument was captured.
const second = { message: {}, parts: [{ type: "text", text: "go" }], args: {}, output: "", env: {} };

for (const line of readFileSync(captures, "utf8").trim().split("\n")) {
  const { case: name, message } = JSON.parse(line);
  if (name === "event:session.created") sessions.set(message.info.id, message.info);
  if (name.startsWith("event:")) {
    await hooks.event({ event: { type: name.slice("event:".length), properties: message } });
  } else {
    await hooks[name]?.(message, second);
  }
}
await hooks.dispose();
