/** Runs the user's own kubectl, so that their contexts and login plugins work. */

import { spawn } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { JSONParser } from '@streamparser/json';
import pLimit from 'p-limit';
import { formatInUnits } from '../../prometheus/values';
import { withoutCredentials } from '../../util/masking';
import { Refusal } from '../../util/refusal';

export interface Connection {
  /** The flags that choose the cluster, such as `--context=prod`. */
  readonly flags: readonly string[];
  /** How many milliseconds one call may take. */
  readonly timeout: number;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export interface Reply {
  readonly output: string;
  /** Why the call failed, in one line. It may have printed a part of its output even so. */
  readonly failure?: string;
  /** Whether it was stopped, for taking too long or printing too much. */
  readonly wasStopped?: boolean;
}

const CALLS_AT_ONCE = 8;
const LONGEST_FAILURE = 400;
/** A string in Node cannot be much longer. */
const MOST_MEGABYTES = 500;

interface CallOptions {
  /** A call that has not started by this time is not made. */
  readonly deadline?: number;
  /** Receives the output as it arrives. The reply's `output` is then empty. */
  sink?(chunk: Buffer): void;
  /** Whether the answer may be of any size, and take any time as long as it keeps arriving. */
  readonly isUnbounded?: boolean;
}

export class Kubectl {
  private readonly queue = pLimit(CALLS_AT_ONCE);
  private readonly closing = new AbortController();
  private readonly calls = { started: 0, done: 0 };

  constructor(
    readonly connection: Connection,
    private readonly onProgress?: (done: number, total: number) => void,
  ) {
    setMaxListeners(CALLS_AT_ONCE + 1, this.closing.signal);
  }

  /** Asks for a path of the API server. */
  get(path: string, options?: CallOptions): Promise<Reply> {
    return this.run(['get', '--raw', path], options);
  }

  /** Hands over each value at the `places` of a JSON answer as it arrives, since an answer may take hundreds of megabytes. */
  async getEach(path: string, places: string[], take: (value: never) => void, options: CallOptions): Promise<Reply> {
    const parser = new JSONParser({ paths: places, keepStack: false });
    let isBroken = false;
    parser.onValue = ({ value }) => take(value as never);
    parser.onError = () => {
      isBroken = true;
    };
    const reply = await this.get(path, { ...options, sink: (chunk) => parser.isEnded || parser.write(chunk) });
    return {
      ...reply,
      failure: reply.failure ?? (isBroken || !parser.isEnded ? 'the answer is not a list' : undefined),
    };
  }

  async run(args: readonly string[], { deadline = Infinity, ...options }: CallOptions = {}): Promise<Reply> {
    this.calls.started++;
    const reply = await this.queue(() => (Date.now() < deadline ? this.start(args, options) : stopped(this.tooLate)));
    this.onProgress?.(++this.calls.done, this.calls.started);
    return reply;
  }

  /** Ends the calls that are still running. */
  close(): void {
    this.queue.clearQueue();
    this.closing.abort();
  }

  private get tooLate(): string {
    return `no answer came within ${formatInUnits(this.connection.timeout)}, which --request-timeout can raise`;
  }

  private start(args: readonly string[], { sink, isUnbounded }: CallOptions): Promise<Reply> {
    const { flags, timeout, env } = this.connection;
    const [output, errors] = [[] as Buffer[], [] as Buffer[]];
    const { signal } = this.closing;
    // With no input, kubectl does not wait for a user name where the kubeconfig has no credentials.
    const child = spawn('kubectl', [...args, ...flags], {
      env,
      signal,
      killSignal: 'SIGKILL',
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let [timer, size] = [undefined as NodeJS.Timeout | undefined, 0];
    const reply = new Promise<Reply>((resolve, reject) => {
      const stop = (why: string) => resolve(stopped(why, lastWordsIn(errors)));
      timer = setTimeout(() => stop(this.tooLate), timeout);
      child.stderr.on('data', (chunk) => errors.push(chunk));
      child.stdout.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (isUnbounded) timer?.refresh();
        if (!isUnbounded && size > MOST_MEGABYTES * 1e6)
          stop(`the answer is larger than the limit of ${MOST_MEGABYTES} MB`);
        else if (sink) sink(chunk);
        else output.push(chunk);
      });
      child.on('error', (error) => reject(notStarted(error)));
      child.on('close', (status) => {
        const failure = status === 0 ? undefined : lastWordsIn(errors) || `kubectl exited with status ${status}`;
        resolve({ output: Buffer.concat(output).toString(), failure });
      });
    });
    return reply.finally(() => {
      clearTimeout(timer);
      child.kill('SIGKILL');
      // A login plugin that kubectl has started may hold these open.
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
    });
  }
}

function stopped(why: string, said = ''): Reply {
  return { output: '', failure: said ? `${why}; kubectl's last message was: ${said}` : why, wasStopped: true };
}

function notStarted({ code }: NodeJS.ErrnoException): Refusal {
  const cause =
    code === 'ENOENT' ? 'is not on the PATH; install it' : `cannot be started (${code}); check its file permissions`;
  return new Refusal(`--live runs kubectl, which ${cause}`);
}

/** kubectl's own error follows the lines of its log and the API server's warnings. */
function lastWordsIn(errors: readonly Buffer[]): string {
  const lines = Buffer.concat(errors)
    .toString()
    .split('\n')
    .filter((line) => line.trim() && !/^([EWI]\d{4} |Warning: )/.test(line));
  const first = lines.findIndex((line) => /^(error|Error|Unable|The connection)\b/.test(line));
  return withoutCredentials((lines.at(first) ?? '').trim().slice(0, LONGEST_FAILURE));
}

/** The namespace of the context that kubectl would use. It is undefined for a pod's own account, which has no context. */
export async function contextNamespaceOf(kubectl: Kubectl): Promise<string | undefined> {
  const format = '--output=jsonpath={.contexts[0].context.namespace}';
  const { output, failure, wasStopped } = await kubectl.run(['config', 'view', '--minify', format]);
  if (!failure) return output.trim() || 'default';
  const { flags, env } = kubectl.connection;
  if (env.KUBERNETES_SERVICE_HOST && !flags.length && !wasStopped) return undefined;
  const advice = wasStopped ? 'check that kubectl works' : 'choose a cluster with --kubeconfig or --context';
  throw new Refusal(`kubectl has no cluster to ask: ${failure}; ${advice}`);
}
