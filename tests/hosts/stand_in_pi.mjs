// Plays Pi or Oh My Pi for a generated shim: node stand_in_pi.mjs INDEX_JS [approve]
// Each line in is a call, in the form of tests/payloads. Each line out is what its handlers returned.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { default: extension } = await import(pathToFileURL(process.argv[2]));
const agents = new Map();

function bind() {
  const handlers = [];
  const on = (...pair) => handlers.push(pair);
  extension({ on, registerMcpServer() {}, sendMessage() {} });
  return handlers;
}

for await (const line of createInterface({ input: process.stdin })) {
  const { event, context } = JSON.parse(line);
  const { cwd, hasUI, id, file, parentSession, entryTypes } = context;
  // The root keeps its handlers when its session changes, and a subagent has its own.
  const agent = entryTypes.includes("session_init") ? id : "root";
  if (!agents.has(agent)) agents.set(agent, bind());
  const sessionManager = {
    getCwd: () => cwd,
    getSessionId: () => id,
    getSessionFile: () => file,
    getHeader: () => ({ parentSession }),
    getEntries: () => entryTypes.map((type) => ({ type })),
  };
  const ui = { notify() {}, confirm: async () => process.argv.includes("approve") };
  const given = { cwd, hasUI, sessionManager, ui, isIdle: () => true };
  let result = null;
  for (const [name, handler] of agents.get(agent)) {
    if (name === event.type) result = (await handler(event, given)) ?? result;
  }
  console.log(JSON.stringify(result));
}
