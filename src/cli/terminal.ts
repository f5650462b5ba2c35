import { type Paint, printable, type Tone } from '../check/report/text';

export interface Output {
  readonly isTTY?: boolean;
  write(text: string): unknown;
}

export type EnvVars = Readonly<Record<string, string | undefined>>;

const COLOURS: Readonly<Record<Tone, number>> = { good: 32, bad: 31, doubt: 33, faint: 2 };

function isTerminal(output: Output, env: EnvVars): boolean {
  return !!output.isTTY && env.TERM !== 'dumb';
}

export function painter(output: Output, env: EnvVars): Paint {
  if (!isTerminal(output, env) || env.NO_COLOR) return (_, text) => text;
  return (tone, text) => `\x1b[${COLOURS[tone]}m${text}\x1b[0m`;
}

/** Spells out the control characters in manifests that go to a terminal. A pipe gets the manifests as they are. */
export function safeOn(output: Output, text: string): string {
  return output.isTTY ? text.replace(/[^\t\n]+/g, (part) => printable(part.replace(/\r$/, ''))) : text;
}

const QUIET_MS = 500;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

/** One line on a terminal that shows the progress of a long run. A short run shows nothing. */
export class Progress {
  private nextDrawAt: number;
  private isShown = false;

  constructor(
    private readonly output: Output,
    env: EnvVars,
  ) {
    this.nextDrawAt = isTerminal(output, env) ? Date.now() + QUIET_MS : Number.POSITIVE_INFINITY;
  }

  show(activity: string, done: number, total?: number): void {
    if (Date.now() < this.nextDrawAt) return;
    this.nextDrawAt = Date.now() + REDRAW_MS;
    this.isShown = true;
    this.output.write(`${CLEAR_LINE}${activity}: ${done}${total === undefined ? '' : ` of ${total}`}`);
  }

  clear(): void {
    if (this.isShown) this.output.write(CLEAR_LINE);
    this.isShown = false;
  }
}
