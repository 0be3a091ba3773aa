// The host's tools take lists, in several forms, and a hook sees the form that the model wrote.

/**
 * A tool's input in the one form that the table describes.
 * @param {string} tool
 * @param {unknown} input
 */
export function plainInput(tool, input) {
  // Joined, so that a handler sees every command of the call.
  if (tool === "run_commands") return { command: commandsIn(input).join("\n") };
  return tool === "read_files" ? { paths: pathsIn(input) } : input;
}

/**
 * @param {any} input
 * @returns {string[]}
 */
function commandsIn(input) {
  if (typeof input === "string") return [input];
  if (Array.isArray(input)) return input.flatMap(commandsIn);
  const inner = input?.commands ?? input?.command ?? input?.cmd;
  if (typeof input?.command === "string" && Array.isArray(input.args) && !input.commands) {
    return [[input.command, ...input.args.map(quoted)].join(" ")];
  }
  return inner ? commandsIn(inner) : [];
}

/** @param {string} word */
function quoted(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${String(word).replaceAll("'", "'\\''")}'`;
}

/**
 * @param {unknown} input
 * @returns {string[]}
 */
function pathsIn(input) {
  if (typeof input === "string") return [input];
  return Object.entries(input ?? {}).flatMap(([key, value]) =>
    key.endsWith("_line") ? [] : pathsIn(value),
  );
}
