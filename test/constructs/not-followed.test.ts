import 'cdk8s-scrape/testing';
import { Testing } from 'cdk8s';
import { FailOn, ScrapeCheck } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { add, newChart, stderr, working } from './support';

const discovery = (annotations = {}) => ({
  apiVersion: 'monitoring.coreos.com/v1alpha1',
  kind: 'ScrapeConfig',
  metadata: { name: 'site', annotations },
  spec: { dnsSDConfigs: [{ names: ['example.com'] }] },
});

test('a ScrapeConfig with discovery is in the report, and synthesis is silent about it', () => {
  const { chart } = working();
  const { node } = add(chart, discovery());
  Testing.synth(chart);
  expect(stderr.text).toBe('');
  expect(ScrapeCheck.of(chart).report().notFollowed).toMatchObject([
    { object: 'ScrapeConfig/ops/site', construct: node.path },
  ]);
});

test('under FailOn.UNKNOWN, a ScrapeConfig with discovery of any chart fails synthesis', () => {
  const { chart } = working();
  add(newChart(undefined, chart.node.root, 'other'), discovery());
  ScrapeCheck.of(chart).configure({ failOn: FailOn.UNKNOWN });
  expect(() => Testing.synth(chart)).toThrow(/\nnot followed\n {2}ScrapeConfig\/ops\/site at other\//);
});

test('an object that deploys a monitor is seen when its chart is written after another', () => {
  const { chart } = working();
  const other = newChart(undefined, chart.node.root, 'other');
  const objects = [discovery()];
  add(other, { apiVersion: 'template.openshift.io/v1', kind: 'Template', metadata: { name: 'sites' }, objects });
  ScrapeCheck.of(other).configure({ failOn: FailOn.UNKNOWN });
  Testing.synth(chart);
  expect(() => Testing.synth(other)).toThrow(/this object deploys an object of the kind ScrapeConfig/);
  expect(() => chart.node.root.synthYaml()).toThrow(/this object deploys an object of the kind ScrapeConfig/);
});

test('an accepted ScrapeConfig with discovery fails nothing', () => {
  const { chart } = working();
  add(chart, discovery({ 'cdk8s-scrape/accept-unknown': 'it has an alert' }));
  ScrapeCheck.of(chart).configure({ failOn: FailOn.UNKNOWN });
  expect(Testing.synth(chart)).toScrape();
  expect(stderr.text).toBe('');
});

test('the matcher fails on a ScrapeConfig with discovery in what it is given, unless unknowns are allowed', () => {
  const { chart, controller } = working();
  add(chart, discovery());
  expect(() => expect(chart).toScrape()).toThrow(/^expected every object that may ask for scrapes to be followed\n/);
  expect(chart).toScrape({ allowUnknown: true });
  expect(controller).toScrape();
});
