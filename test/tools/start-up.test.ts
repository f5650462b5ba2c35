/** Real programs confirm what the checker says stops them. */
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { refusedByPrometheus } from '../../src/prometheus/rule-flaws';
import { folderOf } from '../cli/support';

test.each([
  [{ action: 'keepequal', sourceLabels: ['a'], targetLabel: 'b' }, false],
  [{ action: 'keepequal', sourceLabels: ['a'], targetLabel: 'b', regex: '(.*)' }, true],
  [{ action: 'dropequal', sourceLabels: ['a'], targetLabel: 'b', regex: '(.*)' }, true],
  [{ sourceLabels: [''], targetLabel: 'b' }, true],
])('promtool and the checker agree on whether Prometheus refuses %j', (rule, isRefused) => {
  const { sourceLabels, targetLabel, ...rest } = rule;
  const job = { job_name: 'a', relabel_configs: [{ ...rest, source_labels: sourceLabels, target_label: targetLabel }] };
  const folder = folderOf({ 'config.json': JSON.stringify({ scrape_configs: [job] }) });
  const { status } = spawnSync('promtool', ['check', 'config', join(folder, 'config.json')]);
  expect([status, !!refusedByPrometheus(rule, 'any')]).toEqual([Number(isRefused), isRefused]);
});

test('kube-scheduler refuses a word after a boolean flag', () => {
  const { status, stderr } = spawnSync('kube-scheduler', ['--leader-elect', 'true'], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringContaining('does not take any arguments')]);
});
