// For a host that calls its plugin once for each project, and gets back an object of hooks.
import { byRole, forward, ignore, launcher, startWaiter, stopWaiter } from "./bridge.js";
import { wiring } from "./wiring.js";

/** @typedef {import("./bridge.js").Caller} Caller */

// A headless run exits when its agent is idle, and would cut a woken turn short.
const headless = process.argv.slice(2).includes("run");

/** @type {import("@opencode-ai/plugin").Plugin} */
async function server({ client, directory }) {
  /** @type {Map<string, Promise<Caller>>} */
  const callers = new Map();
  /** Who answered each session's last prompt. @type {Map<string, object>} */
  const speakers = new Map();
  /** Sessions whose last turn the person cancelled. @type {Set<string>} */
  const cancelled = new Set();

  /**
   * A resumed session has no event of its own, so a session starts when it is first seen.
   * @param {string} session
   */
  function callerOf(session) {
    const caller = callers.get(session) ?? start(session);
    callers.set(session, caller);
    return caller;
  }

  /** @param {string} session */
  async function start(session) {
    const found = await client.session.get({ path: { id: session } }).catch(ignore);
    const caller = { session, parent: found?.data?.parentID, cwd: directory };
    await tell(byRole("session.start", caller), caller);
    return caller;
  }

  /** @param {string} session */
  async function end(session) {
    const caller = await callers.get(session);
    callers.delete(session);
    speakers.delete(session);
    cancelled.delete(session);
    stopWaiter(session);
    if (caller && !caller.parent) await forward("session.end", caller);
  }

  /** @param {Caller} caller */
  async function rest(caller) {
    const event = byRole("session.idle", caller);
    await tell(event, { ...caller, cancelled: cancelled.has(caller.session) });
    if (headless) return caller;
    startWaiter(event, caller, (text) =>
      client.session.promptAsync({
        path: { id: caller.session },
        // Left to itself the host might pick its default agent, and so leave a read-only mode.
        body: { ...speakers.get(caller.session), parts: [{ type: "text", text }] },
        throwOnError: true,
      }),
    );
    return caller;
  }

  /**
   * Forward an event and show its toast. Returns the context for the model, if any.
   * @param {string} event
   * @param {import("./bridge.js").Payload} payload
   */
  async function tell(event, payload) {
    const { context, toast } = await forward(event, payload);
    if (toast) client.tui.showToast({ body: { message: toast, variant: "warning" } }).catch(ignore);
    return context;
  }

  return {
    async config(config) {
      if (!wiring.server) return;
      const command = ["sh", launcher, "serve"];
      config.mcp = { [wiring.server]: { type: "local", command }, ...config.mcp };
    },

    async event({ event }) {
      if (event.type === "session.deleted") await end(event.properties.info.id);
      if (event.type === "session.error") {
        const { sessionID, error } = event.properties;
        if (sessionID && error?.name === "MessageAbortedError") cancelled.add(sessionID);
      }
      if (event.type !== "session.idle") return;
      // The host does not wait for this hook, so the session's next one must.
      const resting = callers.get(event.properties.sessionID)?.then(rest);
      if (resting) callers.set(event.properties.sessionID, resting);
    },

    async dispose() {
      await Promise.all([...callers.keys()].map(end));
    },

    async "chat.message"({ sessionID, variant }, { message, parts }) {
      const caller = await callerOf(sessionID);
      stopWaiter(sessionID);
      cancelled.delete(sessionID);
      speakers.set(sessionID, { agent: message.agent, model: message.model, variant });
      const said = parts.flatMap((part) => (part.type === "text" ? [part.text] : []));
      const text = await tell("chat.message", { ...caller, prompt: said.join("\n") });
      if (!text) return;
      // Parts are ordered by id.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}-${wiring.plugin}`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID && wiring.shellVariable) env[wiring.shellVariable] = sessionID;
    },

    async "tool.execute.before"({ sessionID, tool }, { args }) {
      await tell("tool.execute.before", { ...(await callerOf(sessionID)), tool, input: args });
    },

    async "tool.execute.after"({ sessionID, tool, args }, result) {
      const caller = await callerOf(sessionID);
      const text = await tell("tool.execute.after", { ...caller, tool, input: args });
      if (!text) return;
      // An MCP result is cut to size after this hook, and keeps its start.
      if ("content" in result && Array.isArray(result.content)) {
        result.content.unshift({ type: "text", text });
      } else {
        result.output += `\n\n${text}`;
      }
    },
  };
}

export default { id: wiring.plugin, server };
