/** What a repository may hold beside its manifests, and the advice for a wired scrape. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderOf, reportOf, run, WORKING, without, workIn } from './support';

const JOBS = "the scrape jobs in this file are not read; check them on the collector's own targets page";
const CONFIG = 'scrape_configs:\n- job_name: a\n  static_configs: [{targets: ["a:80"]}]\n';
const JSONNET = "(import 'kube-prometheus/main.libsonnet')";
const helmfile = (file: string) =>
  `this is a helmfile, whose charts are not rendered; run: helmfile -f ${file} template | cdk8s-scrape check -`;

const app = (name: string, annotations = '{}') => `
apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}, namespace: web}
spec:
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}, annotations: ${annotations}}
    spec:
      containers:
        - {name: app, image: app, ports: [{name: http, containerPort: 80}], readinessProbe: {httpGet: {port: 80}}}
---`;
const MONITOR = `
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: a, namespace: web, labels: {release: kps}}
spec: {selector: {matchLabels: {app: a}}, podMetricsEndpoints: [{port: http}]}
`;
const COLLECTOR = ['--collector', 'kube-prometheus-stack:release=kps,namespace=monitoring'];

describe("another tool's file", () => {
  test.each([
    ['helmfile.yaml', 'releases: []', helmfile('helmfile.yaml')],
    ['helmfile.d/a.yaml.gotmpl', 'releases:\n{{ .A }}', helmfile('helmfile.d/a.yaml.gotmpl')],
    [
      'fleet.yaml',
      'helm: {chart: a}',
      'this is a Fleet bundle, whose chart is not rendered; add the output of helm template to the input',
    ],
    [
      'main.jsonnet',
      JSONNET,
      'this is Jsonnet, which is not evaluated; check the manifests that jsonnet or tk generates from it',
    ],
    ['a.yaml.j2', MONITOR, 'this is an unrendered template; render it, and check the output'],
    ['prometheus.yml', CONFIG, JOBS],
    ['config.alloy', 'prometheus.scrape "a" {}', JOBS],
  ])('is listed: %s', async (object, text, reason) => {
    workIn({ [object]: text, 'app.yaml': WORKING });
    expect((await reportOf('', '.')).notFollowed).toEqual([{ object, reason }]);
  });

  test.each([
    ['fleet.yaml', 'defaultNamespace: a'],
    ['dashboard.jsonnet', '{panels: []}'],
    ['vendor/a/example.jsonnet', JSONNET],
    ['talos.yaml.j2', 'machine: {}'],
    ['promtail.yaml', `positions: {}\n${CONFIG}`],
  ])('is not listed if it asks for no scrape: %s', async (file, text) => {
    workIn({ [file]: text, 'app.yaml': WORKING });
    expect((await reportOf('', '.')).notFollowed).toEqual([]);
  });

  test.each([
    ['helmfile.yaml', 'releases: []', 'unknown'],
    ['prometheus.yml', CONFIG, 'down'],
  ])('keeps the input from being complete only if it may give objects: %s', async (file, text, verdict) => {
    workIn({ [file]: text, 'app.yaml': without(WORKING, 'Deployment') });
    expect((await reportOf('', '.', '--complete')).scrapes).toMatchObject([{ verdict }]);
  });
});

describe('a broken file with no sign of a manifest', () => {
  const FAULT = 'a.yaml:1: broken YAML: a quote or bracket is not closed, or its lines are not indented';

  test('is listed', async () => {
    workIn({ 'a.yaml': 'a: [\n', 'app.yaml': WORKING });
    const reason = `this cannot be parsed (${FAULT}); fix the file, or exclude it`;
    expect((await reportOf('', '.')).notFollowed).toEqual([{ object: 'a.yaml', reason }]);
  });

  test('is named with a broken manifest', async () => {
    workIn({ 'a.yaml': 'a: [\n', 'b.yaml': 'kind: A\nmetadata: [\n' });
    const stderr = `cdk8s-scrape: ${FAULT.replace('a.yaml:1', 'b.yaml:2')}\ncdk8s-scrape: ${FAULT}\n`;
    expect(await run(['check', '.'])).toMatchObject({ status: 2, stderr });
  });
});

test.skipIf(process.platform === 'win32').each([
  [
    '../app.yaml',
    'it loads a file from outside its folder; run: kustomize build --load-restrictor LoadRestrictionsNone',
  ],
  ['own.yaml', 'kustomize failed; run: kustomize build'],
])('a build that fails with the resource %s has a command that can work', async (resource, why) => {
  const PATH = folderOf({});
  writeFileSync(join(PATH, 'kustomize'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  workIn({ 'app.yaml': WORKING, 'a/own.yaml': '', 'a/kustomization.yaml': `namespace: a\nresources: [${resource}]` });
  expect((await run(['check', '.'], '', { env: { PATH } })).stdout).toContain(
    `\n  a: this kustomization is not built, because ${why} a | cdk8s-scrape check -\n`,
  );
});

test("a HelmRelease's command has the name and the values that Flux gives it", async () => {
  const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: with-a-nice-object-name}
spec:
  targetNamespace: a-very-lengthy-target-namespace
  chart: {spec: {chart: a, valuesFiles: [prod.yaml], sourceRef: {kind: GitRepository, name: a}}}`;
  const [{ reason }] = (await reportOf(release, '-')).notFollowed;
  expect(reason).toContain('put the values of spec.chart.spec.valuesFiles in values.yaml');
  expect(reason).toContain('helm template a-very-lengthy-target-namespace-with-a-n-');
});

describe('prometheus.io annotations beside a monitor', () => {
  const ANNOTATED = '{prometheus.io/scrape: "true"}';
  const input = app('a', ANNOTATED) + app('b', ANNOTATED) + MONITOR;

  test('are listed where no collector is known and no monitor reaches the pods', async () => {
    const reason =
      'no monitor reaches its pods, and no collector is known to read its prometheus.io annotations; if your collector does, pass a --collector that reads them';
    expect((await reportOf(input, '-')).notFollowed).toMatchObject([{ object: 'Deployment/web/b', reason }]);
  });

  test('are listed for a custom collector too, which no preset could replace', async () => {
    const { notFollowed } = await reportOf(input, '-', '--collector', 'custom:namespace=a,serviceAccountName=a');
    expect(notFollowed[0].reason.split('; ')[1]).toBe(
      "if your collector does, check the scrape on the collector's own targets page",
    );
  });

  test('get only a warning where the collector is known to ignore them', async () => {
    const findings = [{ rule: 'annotations-not-read' }];
    expect(await reportOf(input, '-', ...COLLECTOR)).toMatchObject({ notFollowed: [], findings });
  });
});

test('the advice for a wired scrape makes it up, in both of its forms', async () => {
  const scrapeOf = async (annotations?: string) =>
    (await reportOf(app('a', annotations) + MONITOR, '-', ...COLLECTOR)).scrapes[0];
  const { wired, unknowns } = await scrapeOf();
  const list = unknowns[0].settle.split("'")[1].replace('PORT', '80').replace('PATH', '/metrics');
  expect([wired, (await scrapeOf(`{cdk8s-scrape/dialect: '${list}'}`)).verdict]).toEqual([true, 'up']);
  workIn({ '.cdk8s-scrape.yaml': `dialects: ${list.replace('{', '{"object": "Deployment/web/a", ')}` });
  expect((await scrapeOf()).verdict).toBe('up');
});
