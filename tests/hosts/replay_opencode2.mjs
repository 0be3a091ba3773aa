// node replay_opencode2.mjs INDEX_JS CAPTURES: makes the captured calls of the shim's server half, in
// their order, and prints what it asked of the host. A case "rpc:NAME" is a call from a terminal.
import { EventEmitter, on } from "node:events";
import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [shim, captures] = process.argv.slice(2);
const print = async (what) => console.log(JSON.stringify(what));
const bus = new EventEmitter();
const sessions = new Map();
const hooks = {};
const domain = { hook: async (name, hook) => (hooks[name] = hook), transform: async () => {} };
const plugin = (await import(pathToFileURL(shim))).default;
const calls = readFileSync(captures, "utf8").trim().split("\n").map(JSON.parse);
for (const { message } of calls) {
  if (message.type === "session.created") sessions.set(message.data.sessionID, message.data);
}

const unload = await plugin.setup({
  ...Object.fromEntries(["tool", "mcp", "skill", "command", "agent"].map((key) => [key, domain])),
  location: { directory: process.cwd() },
  permission: { ...domain, assert: ({ resources }) => print({ asked: resources }) },
  session: { ...domain, get: async ({ sessionID }) => sessions.get(sessionID), synthetic: print },
  rpc: {
    async register(_, methods) {
      for (const [name, method] of Object.entries(methods)) hooks[`rpc:${name}`] = method;
      return { events: { emit: async () => {} } };
    },
  },
  event: {
    async *subscribe(options) {
      for await (const [event] of on(bus, "event", options)) yield event;
    },
  },
});

for (const { case: name, message } of calls) {
  if (name === "event") bus.emit("event", message);
  else await hooks[name](message).catch((fault) => print({ refused: fault.message }));
  await setImmediate();
}
await unload();
