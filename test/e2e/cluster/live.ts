import { execFile } from 'node:child_process';
import { expect } from 'vitest';
import { ROOT } from './files';
import { PATIENCE, until } from './until';

/** A person at a terminal, whose kubeconfig names this cluster alone. The options are those of `kubeconfigOf`. */
export function userOf(cluster, name = 'alice', options = { isAdmin: true }) {
  let config: string;
  const kubeconfig = () => {
    config ??= cluster.controlPlane.kubeconfigOf(name, options);
    return config;
  };

  /** The cluster's name server and proxy run in this process, so it must not block. */
  function exec(command, args, env = {}) {
    // Collecting garbage less often saves each of the many runs of kubectl a good part of its time.
    const given = { PATH: process.env.PATH, HOME: cluster.network.dir, KUBECONFIG: kubeconfig(), GOGC: '800', ...env };
    return new Promise((resolve) => {
      const done = (_, stdout, stderr) => resolve({ status: child.exitCode, stdout, stderr });
      const child = execFile(command, args, { env: given, maxBuffer: 2 ** 26 }, done);
      child.stdin.end();
    });
  }

  const run = (...args) => exec(process.execPath, [`${ROOT}/lib/cli.js`, ...args]);

  /** The report of `check --live`, with the exit status. */
  async function check(...flags) {
    const { status, stdout, stderr } = await run('check', '--live', '--format', 'json', ...flags);
    expect([0, 1], stderr).toContain(status);
    return { ...JSON.parse(stdout), status };
  }

  return { name, kubeconfig, exec, run, check };
}

/**
 * Lets many tests share one run of `check --live`. A collector may not have scraped yet, or may time out on a busy
 * machine, so the function that this returns checks again while an assertion on the report fails.
 */
export function sharedCheck(user, ...flags) {
  let report: object;
  let deadline: number;
  return (assert) => {
    let isRetry = false;
    deadline ??= Date.now() + PATIENCE.timeout;
    return until(async () => {
      if (isRetry || !report) report = await user.check(...flags);
      isRetry = true;
      return assert(report);
    }, deadline);
  };
}

/** The scrapes of the monitors whose names contain the text, each with its findings and, among those, its errors. */
export function diagnosed({ scrapes, findings }, text = '', collector = undefined) {
  return scrapes
    .map((scrape, index) => {
      const own = findings.filter((finding) => finding.scrapes.includes(index));
      return { ...scrape, findings: own, errors: own.filter(({ severity }) => severity === 'error') };
    })
    .filter((scrape) => scrape.monitor.includes(text) && (!collector || scrape.collector === collector));
}

export const seenUp = (targets = 1) => ({ verdict: 'up', observed: { health: 'up', targets }, errors: [] });

/** `cause` is matched against the scrape's only error. */
export const seenDown = (lastError, cause) => ({
  verdict: 'down',
  observed: { health: 'down', targets: 1, lastError: expect.stringMatching(lastError) },
  errors: [cause],
});

export const seenAbsent = (cause) => ({ verdict: 'down', observed: { health: 'absent', targets: 0 }, errors: [cause] });
