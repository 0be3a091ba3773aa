// What the plugin's two halves say to each other: index.js in the server, and tui.js in a terminal.
import { wiring } from "./wiring.js";

const object = /** @type {const} */ ({ type: "object" });

export const link = {
  id: wiring.plugin,
  methods: {
    /** `{ left }` when a terminal leaves an idle session, and `{ left, next }` once it shows another. */
    move: { input: object, output: object },
    /** `{ session }`: the terminal that showed it is closing. */
    close: { input: object, output: object },
  },
  events: {
    /** `{ session, message }` */
    toast: { schema: object },
    /** The caller whose turn has ended. */
    idle: { schema: object },
    /** `{ session }`: another has taken its place. */
    replaced: { schema: object },
  },
};
