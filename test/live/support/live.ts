/** Runs the command against a `LiveSetup`, in this process and on a clock of its own. */
import childProcess from 'node:child_process';
import { EventEmitter } from 'node:events';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { dump } from 'js-yaml';
import { expect, test, vi } from 'vitest';
import type { Report } from '../../../src/check/results/report';
import type { Loose } from '../../check/support/setup';
import { run } from '../../cli/support';
import { type Change, clusterOf, type LiveSetup } from './cluster';
import { kubectl, storeOf } from './kubectl';

const NOW = Date.parse('2027-01-01T12:00:00Z');
export const minutesAgo = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString();

/** The unit tests share their modules, so `vi.mock` would come too late. This swaps the functions of Node itself. */
function connect(cluster: LiveSetup): () => void {
  let store = storeOf(cluster);
  const pass = (milliseconds: number) => vi.setSystemTime(Date.now() + milliseconds);
  const spawn = (_: string, args: string[]) => {
    cluster.calls.push(args);
    const { stdout = '', stderr = '', hangs } = kubectl(cluster, store, args);
    const end = Date.now() + cluster.latency;
    const pipe = () => Object.assign(new EventEmitter(), { destroy() {} });
    const child = Object.assign(new EventEmitter(), { stdout: pipe(), stderr: pipe(), kill() {} });
    // A call that hangs is given up once the others have ended.
    if (hangs) setImmediate(() => vi.isFakeTimers() && vi.runOnlyPendingTimers());
    else
      queueMicrotask(() => {
        if (end > Date.now()) pass(end - Date.now());
        // A pipe cuts the output anywhere.
        const bytes = Buffer.from(stdout);
        for (let at = 0; at < bytes.length; at += 101) child.stdout.emit('data', bytes.subarray(at, at + 101));
        child.stderr.emit('data', Buffer.from(stderr));
        child.emit('close', stderr ? 1 : 0);
      });
    return child;
  };
  const pause = async (milliseconds: number) => {
    pass(milliseconds);
    cluster.later.shift()?.(cluster);
    store = storeOf(cluster);
  };
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'], now: NOW });
  const spies = [
    vi.spyOn(childProcess, 'spawn').mockImplementation(spawn as Loose),
    vi.spyOn(timers, 'setTimeout').mockImplementation(pause as Loose),
  ];
  syncBuiltinESMExports();
  return () => {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
    vi.useRealTimers();
  };
}

export async function runOn(cluster: LiveSetup, args: string[], input = '', host = {}) {
  const disconnect = connect(cluster);
  try {
    const result = await run([...args, '--live'], input, host);
    expect(result.stderr).not.toContain('internal error');
    return { ...result, calls: cluster.calls, seconds: (Date.now() - NOW) / 1000 };
  } finally {
    disconnect();
  }
}

const wordsOf = (line: string) => line.split(' ').filter(Boolean);

/** Runs a command line, such as `check -A`, with `--live`. */
export const live = (line: string, ...changes: Change[]) => runOn(clusterOf(...changes), wordsOf(line));

export const yamlOf = (objects: Loose[]) => objects.map((one) => dump(JSON.parse(JSON.stringify(one)))).join('---\n');

export async function reportOn(cluster: LiveSetup, flags = '', input = ''): Promise<Report> {
  const { stdout, stderr } = await runOn(cluster, wordsOf(`check --format json ${flags}`), input);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

export const liveReport = (...changes: Change[]) => reportOn(clusterOf(...changes));

/**
 * Each scrape's verdict with what its collector saw, and then each rule that is raised, where `?` marks a warning:
 * `down (absent): job-missing`.
 */
export function outcomeIn({ scrapes, findings }: Report): string {
  const verdicts = scrapes.map(
    ({ verdict, wired, observed }) => (wired ? 'wired' : verdict) + (observed ? ` (${observed.health})` : ''),
  );
  const rules = findings.map(({ rule, severity }) => rule + (severity === 'warning' ? '?' : '')).sort();
  return [verdicts.join(', ') || 'none', rules.join(' ')].filter(Boolean).join(': ');
}

export type Row = [name: string, outcome: string, ...changes: Change[]];

/** Makes a test of each row. Its changes follow those of `base`. */
export const casesAfter =
  (...base: Change[]) =>
  (table: Row[]) =>
    test.each(table)('%s: %s', async (_, expected, ...changes) =>
      expect(outcomeIn(await liveReport(...base, ...changes))).toBe(expected),
    );

export const cases = casesAfter();
