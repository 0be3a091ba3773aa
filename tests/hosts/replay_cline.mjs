// node replay_cline.mjs INDEX_JS CAPTURES: makes the captured calls of the shim, in their order, and
// prints each answer.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [shim, captures] = process.argv.slice(2);
const plugin = (await import(pathToFileURL(shim))).default;
const cleanups = [];

for (const line of readFileSync(captures, "utf8").trim().split("\n")) {
  const { case: name, message } = JSON.parse(line);
  if (name === "setup") {
    const context = { ...message, onDispose: (cleanup) => cleanups.push(cleanup) };
    await plugin.setup({ registerTool() {} }, context);
  } else {
    const answer = await plugin.hooks[name](message);
    if (answer) console.log(JSON.stringify(answer));
  }
}
for (const cleanup of cleanups) await cleanup();
