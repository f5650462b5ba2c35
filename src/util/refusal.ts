/** Unreadable input or a wrong call. The message is the one line that the user sees. */
export class Refusal extends Error {}
