/** Runs the user's own kubectl, so that their contexts and login plugins work. */

import { constants } from 'node:buffer';
import { type ExecFileException, execFile } from 'node:child_process';
import { setMaxListeners } from 'node:events';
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

  /** Asks for a path of the API server. A call that has not started by the `deadline` is not made. */
  get(path: string, deadline?: number): Promise<Reply> {
    return this.run(['get', '--raw', path], deadline);
  }

  async run(args: readonly string[], deadline = Infinity): Promise<Reply> {
    this.calls.started++;
    const reply = await this.queue(() => (Date.now() < deadline ? this.start(args) : this.tooLate()));
    this.onProgress?.(++this.calls.done, this.calls.started);
    return reply;
  }

  /** Ends the calls that are still running. */
  close(): void {
    this.queue.clearQueue();
    this.closing.abort();
  }

  private start(args: readonly string[]): Promise<Reply> {
    const { flags, timeout, env } = this.connection;
    const { signal } = this.closing;
    const options = { env, timeout, signal, killSignal: 'SIGKILL', maxBuffer: constants.MAX_STRING_LENGTH } as const;
    return new Promise((resolve, reject) => {
      const child = execFile('kubectl', [...args, ...flags], options, (error, output, errors) => {
        if (error?.syscall) reject(notStarted(error));
        else resolve(error ? this.failed(error, output, errors) : { output });
      });
      // kubectl would otherwise wait for a user name, where the kubeconfig has no credentials.
      child.stdin?.end();
    });
  }

  private failed({ code, killed }: ExecFileException, output: string, errors: string): Reply {
    const said = lastWordsIn(errors);
    if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
      return { output: '', failure: 'the answer is larger than the limit of 512 MB', wasStopped: true };
    return killed ? this.tooLate(said) : { output, failure: said || `kubectl exited with status ${code}` };
  }

  private tooLate(said = ''): Reply {
    const limit = `no answer came within ${formatInUnits(this.connection.timeout)}, which --request-timeout can raise`;
    return { output: '', failure: said ? `${limit}; kubectl's last words were: ${said}` : limit, wasStopped: true };
  }
}

function notStarted({ code }: ExecFileException): Refusal {
  const cause = code === 'ENOENT' ? 'is not on the PATH; install it' : `cannot be started (${code}); check its rights`;
  return new Refusal(`--live runs kubectl, which ${cause}`);
}

/** kubectl's own error follows the lines of its log and the API server's warnings. */
function lastWordsIn(errors: string): string {
  const lines = errors.split('\n').filter((line) => line.trim() && !/^([EWI]\d{4} |Warning: )/.test(line));
  const first = lines.findIndex((line) => /^(error|Error|Unable|The connection)\b/.test(line));
  return withoutCredentials((lines.at(first) ?? '').trim().slice(0, LONGEST_FAILURE));
}

/** The namespace of the context that kubectl would use. It is undefined for a pod's own account, which has no context. */
export async function contextNamespaceOf(kubectl: Kubectl): Promise<string | undefined> {
  const { output, failure, wasStopped } = await kubectl.run([
    'config',
    'view',
    '--minify',
    `--output=jsonpath={..namespace}`,
  ]);
  if (!failure) return output.trim() || 'default';
  const { flags, env } = kubectl.connection;
  if (env.KUBERNETES_SERVICE_HOST && !flags.length && !wasStopped) return undefined;
  const advice = wasStopped ? 'check that kubectl works' : 'choose one with --kubeconfig or --context';
  throw new Refusal(`kubectl has no cluster to ask: ${failure}; ${advice}`);
}
