import 'cdk8s-scrape/testing';
import { Testing } from 'cdk8s';
import { FailOn, ScrapeCheck } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { add, newChart, stderr, working } from './support';

const probe = (annotations = {}) => ({
  apiVersion: 'monitoring.coreos.com/v1',
  kind: 'Probe',
  metadata: { name: 'site', annotations },
});

test('a Probe is in the report, and synthesis is silent about it', () => {
  const { chart } = working();
  const { node } = add(chart, probe());
  Testing.synth(chart);
  expect(stderr.text).toBe('');
  expect(ScrapeCheck.of(chart).report().notFollowed).toMatchObject([
    { object: 'Probe/ops/site', construct: node.path },
  ]);
});

test('under FailOn.UNKNOWN, a Probe of any chart fails synthesis', () => {
  const { chart } = working();
  add(newChart(undefined, chart.node.root, 'other'), probe());
  ScrapeCheck.of(chart).configure({ failOn: FailOn.UNKNOWN });
  expect(() => Testing.synth(chart)).toThrow(/\nnot followed\n {2}Probe\/ops\/site at other\//);
});

test('an object that deploys a monitor is seen when its chart is written after another', () => {
  const { chart } = working();
  const other = newChart(undefined, chart.node.root, 'other');
  const objects = [{ ...probe(), spec: {} }];
  add(other, { apiVersion: 'template.openshift.io/v1', kind: 'Template', metadata: { name: 'sites' }, objects });
  ScrapeCheck.of(other).configure({ failOn: FailOn.UNKNOWN });
  Testing.synth(chart);
  expect(() => Testing.synth(other)).toThrow(/it deploys an object of the kind Probe/);
  expect(() => chart.node.root.synthYaml()).toThrow(/it deploys an object of the kind Probe/);
});

test('an accepted Probe fails nothing', () => {
  const { chart } = working();
  add(chart, probe({ 'cdk8s-scrape/accept-unknown': 'it has an alert' }));
  ScrapeCheck.of(chart).configure({ failOn: FailOn.UNKNOWN });
  expect(Testing.synth(chart)).toScrape();
  expect(stderr.text).toBe('');
});

test('the matcher fails on a Probe in what it is given, unless unknowns are allowed', () => {
  const { chart, controller } = working();
  add(chart, probe());
  expect(() => expect(chart).toScrape()).toThrow(/^expected all that may ask for scrapes to be followed\n/);
  expect(chart).toScrape({ allowUnknown: true });
  expect(controller).toScrape();
});
