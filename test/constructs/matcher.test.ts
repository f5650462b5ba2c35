import 'cdk8s-scrape/testing';
import { ApiObject, JsonPatch, Testing } from 'cdk8s';
import { PodMonitor, Scrape } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { add, controllerIn, foreignDeployment, KPS, newChart, stderr, working } from './support';

test('passes on an app, a chart, a construct or a list of objects', () => {
  const { chart, controller } = working();
  for (const received of [chart.node.root, chart, controller, Testing.synth(chart)]) expect(received).toScrape();
  expect(() => expect(chart).not.toScrape()).toThrow(/expected it not to scrape/);
});

test('fails with the findings, on the scrapes that involve the construct alone', () => {
  const { chart, controller } = working();
  const target = controllerIn(chart, {}, { metadata: { name: 'broken' } }, 'broken');
  new Scrape(chart, 'second', { target, collectors: [KPS] });
  ApiObject.of(target).addJsonPatch(JsonPatch.replace('/spec/template/spec/automountServiceAccountToken', false));
  expect(() => expect(chart).toScrape({ allowUnknown: true })).toThrow(/error token-not-mounted: .* at chart\/broken/);
  expect(controller).toScrape();
  expect(stderr.text).toBe('');
});

test('needs at least one scrape', () => {
  expect(() => expect(newChart()).toScrape({ allowUnknown: true })).toThrow(/at least one scrape/);
});

test('an unknown scrape passes if allowed, or once options settle it', () => {
  const chart = newChart();
  new PodMonitor(chart, 'monitor', {
    target: controllerIn(chart, { secure: false }),
    metadata: { labels: KPS.monitorLabels },
  });
  expect(chart).not.toScrape();
  expect(chart).toScrape({ allowUnknown: true });
  expect(chart).toScrape({ collectors: [KPS] });
});

test('does not turn the check at synthesis on', () => {
  const chart = newChart();
  add(chart, foreignDeployment({ args: ['--metrics-bind-address=:8080'] }));
  expect(chart).not.toScrape();
  Testing.synth(chart);
  expect(stderr.text).toBe('');
});

test('anything else is an error, even under not', () => {
  expect(() => expect('yaml').not.toScrape()).toThrow(/received string; pass a chart/);
});
