import 'cdk8s-scrape/testing';
import { ApiObject, JsonPatch, Testing } from 'cdk8s';
import { PodMonitor, Scrape, ScrapeCheck } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { add, controllerIn, foreignDeployment, KPS, newChart, stderr, working } from './support';

test('passes on an app, a chart, a construct or a list of objects', () => {
  const { chart, controller } = working();
  for (const received of [chart.node.root, chart, controller, Testing.synth(chart)]) expect(received).toScrape();
  expect(() => expect(chart).not.toScrape()).toThrow(/expected it not to scrape/);
});

test('takes the text of synthYaml, also with a byte order mark and CRLF', () => {
  const text = working().chart.node.root.synthYaml();
  expect(text).toScrape();
  expect(`\uFEFF${text.replaceAll('\n', '\r\n')}`).toScrape();
  expect(() => expect(text.replace('=:8443', '=127.0.0.1:8443')).toScrape()).toThrow(/error loopback-bind/);
  expect(() => expect(Testing.app().synthYaml()).toScrape()).toThrow(/at least one scrape/);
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
  expect(() => expect(7).not.toScrape()).toThrow(/received number; pass a chart/);
  expect(() => expect('dist/app.k8s.yaml').not.toScrape()).toThrow(/received a string that is not YAML manifests/);
  expect(() => expect('a: [secret\nb: }').not.toScrape()).toThrow(/^toScrape: the text is not YAML: [^\n]*returns$/);
});

test('ScrapeCheck.assertScrapes is the matcher, as a function that throws', () => {
  const { chart } = working();
  const broken = chart.node.root.synthYaml().replace('=:8443', '=127.0.0.1:8443');
  expect(() => ScrapeCheck.assertScrapes(chart)).not.toThrow();
  expect(() => ScrapeCheck.assertScrapes(broken)).toThrow(/^expected every scrape to be up\n.*error loopback-bind/s);
  expect(() => ScrapeCheck.assertScrapes(7)).toThrow(/^ScrapeCheck.assertScrapes: received number/);
});
