import { setTimeout as pause } from 'node:timers/promises';

/** Generous, because it only bounds how long a failure takes to show on a busy machine. */
export const PATIENCE = { timeout: 90_000, interval: 250 };

/** Repeats an attempt until it stops throwing, and gives up with its last error. */
export async function until(attempt, deadline = Date.now() + PATIENCE.timeout) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (error.isFinal || Date.now() > deadline) throw error;
    }
    await pause(PATIENCE.interval);
  }
}

/** An error that waiting cannot mend. */
export const final = (message) => Object.assign(new Error(message), { isFinal: true });
