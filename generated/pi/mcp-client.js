// As much of an MCP client as it takes to list and call the tools of the bundle's own server.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { ignore, launcher } from "./bridge.js";
import { wiring } from "./wiring.js";

/** @param {string | undefined} cwd */
export async function connect(cwd) {
  const server = spawn("sh", [launcher, "serve"], { cwd, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface({ input: server.stdout });
  /** @type {Map<number, (reply: { result?: any, error?: { message: string } }) => void>} */
  const pending = new Map();
  let lastId = 0;

  server.on("error", ignore);
  server.stdin.on("error", ignore);
  const ended = { error: { message: `the ${wiring.plugin} server is not running` } };
  let running = true;
  replies.on("close", () => {
    running = false;
    for (const settle of pending.values()) settle(ended);
  });
  replies.on("line", (line) => {
    const message = JSON.parse(line);
    if (!message.method) pending.get(message.id)?.(message);
  });

  /** @param {object} message */
  function send(message) {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  async function request(method, params) {
    const id = ++lastId;
    send({ id, method, params });
    const reply = running ? await new Promise((settle) => pending.set(id, settle)) : ended;
    pending.delete(id);
    if (reply.error) throw new Error(reply.error.message);
    return reply.result;
  }

  const clientInfo = { name: wiring.plugin, version: wiring.version };
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  return { request, close: () => void server.stdin.end() };
}
