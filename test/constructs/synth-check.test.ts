import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ApiObject, App, Chart, JsonPatch, Lazy, Testing, YamlOutputType } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  FailOn,
  MetricsService,
  PodMonitor,
  Scrape,
  ScrapeCheck,
  ScrapeCredentials,
  ServiceMonitor,
} from 'cdk8s-scrape';
import { Construct } from 'constructs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { add, controllerIn, foreignDeployment, KPS, newChart, stderr, synth, working } from './support';

const CONTAINER = '/spec/template/spec/containers/0';
const patch = (construct, path, value) => ApiObject.of(construct).addJsonPatch(JsonPatch.replace(path, value));
const bindLoopback = (controller) => patch(controller, `${CONTAINER}/args/0`, '--metrics-bind-address=127.0.0.1:8443');

function appOnDisk(props) {
  const outdir = mkdtempSync(join(tmpdir(), 'synth-'));
  onTestFinished(() => rmSync(outdir, { recursive: true }));
  const written = () =>
    readdirSync(outdir, { recursive: true })
      .filter((name) => name.endsWith('.yaml'))
      .map((name) => readFileSync(join(outdir, name), 'utf8'));
  return { app: new App({ outdir, ...props }), written };
}

test('a working app synthesizes in silence', () => {
  expect(synth(working().chart).verdicts).toEqual(['up']);
  expect(stderr.text).toBe('');
});

test('a break fails every way of synthesizing, names the construct, and writes nothing', () => {
  const { app, written } = appOnDisk();
  const chart = newChart(undefined, app);
  const target = controllerIn(chart);
  new Scrape(chart, 'scrape', { target, collectors: [KPS] });
  bindLoopback(target);
  for (const run of [() => app.synth(), () => app.synthYaml(), () => Testing.synth(chart)]) {
    expect(run).toThrow('error loopback-bind: Deployment/ops/ctl at chart/controller\n');
  }
  expect(written()).toEqual([]);
});

test('a failed check has no stack trace, and leaves the process as it was', () => {
  const { chart, controller } = working();
  bindLoopback(controller);
  const events = process.eventNames();
  const stack = expect.stringMatching(/^Error: cdk8s-scrape: the scrape check failed\n(?!.*\n +at )/s);
  expect(() => synth(chart)).toThrow(expect.objectContaining({ stack }));
  expect(process.eventNames()).toEqual(events);
});

test('a break that a later validation makes is seen', () => {
  const { chart, controller } = working();
  const validate = () => {
    bindLoopback(controller);
    return [];
  };
  new Construct(chart, 'late').node.addValidation({ validate });
  expect(() => chart.node.root.synthYaml()).toThrow(/loopback-bind/);
});

test('a change after one synthesis is checked, and written, by the next', () => {
  const { chart, controller } = working();
  const other = newChart(undefined, chart.node.root, 'other');
  const map = add(other, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'm' } });
  synth(chart);
  map.metadata.addLabel('late', 'yes');
  expect(map.toJson().metadata.labels).toEqual({ late: 'yes' });
  bindLoopback(controller);
  expect(() => synth(chart)).toThrow(/loopback-bind/);
});

test.each(Object.values(YamlOutputType).filter(Number.isInteger))(
  'it renders each object once and changes no output (type %i)',
  (yamlOutputType) => {
    const run = (enabled) => {
      const { app, written } = appOnDisk({ yamlOutputType });
      let renders = 0;
      for (const name of ['a', 'b', 'c']) {
        const chart = newChart({ namespace: name }, app, name);
        new Scrape(chart, 'scrape', { target: controllerIn(chart), collectors: [KPS] });
        new kplus.Deployment(chart, 'spread', { spread: true, containers: [{ image: 'a' }] });
        add(chart, {
          apiVersion: 'v1',
          kind: 'ConfigMap',
          metadata: { name },
          data: { n: Lazy.any({ produce: () => `${++renders > 0}` }) },
        });
      }
      ScrapeCheck.of(app).configure({ enabled });
      app.synth();
      return { files: written(), renders };
    };
    expect(run(true)).toEqual({ files: run(false).files, renders: 3 });
  },
);

test("a chart's own toJson is checked with its edits, and they are written", () => {
  const build = (edit) => {
    class Editing extends Chart {
      toJson() {
        ApiObject.of(this.node.findChild('controller')).metadata.addLabel('late', 'yes');
        return edit(super.toJson());
      }
    }
    const chart = new Editing(Testing.app(), 'chart', { namespace: 'ops' });
    new Scrape(chart, 'scrape', { target: controllerIn(chart), collectors: [KPS] });
    return chart;
  };
  const toLoopback = (objects) => JSON.parse(JSON.stringify(objects).replace('=:8443', '=127.0.0.1:8443'));
  for (const run of [(chart) => JSON.stringify(Testing.synth(chart)), (chart) => chart.node.root.synthYaml()]) {
    expect(run(build((objects) => objects))).toContain('late');
    expect(() => run(build(toLoopback))).toThrow('loopback-bind: Deployment/ops/ctl at chart/controller');
  }

  const moved = (objects) => JSON.parse(JSON.stringify(toLoopback(objects)).replaceAll('"ops"', '"prod"'));
  expect(() => Testing.synth(build(moved))).toThrow('Deployment/prod/ctl at chart/controller');
  const renamed = (objects) =>
    toLoopback(objects).map((one) =>
      one.kind === 'Deployment' ? { ...one, metadata: { ...one.metadata, name: 'other' } } : one,
    );
  expect(() => Testing.synth(build(renamed))).toThrow('Deployment/ops/other at chart/controller');
});

describe('Testing.synth on one chart after another', () => {
  const twoCharts = () => {
    const { chart, controller } = working();
    const other = newChart({ namespace: 'other' }, chart.node.root, 'other');
    return { chart, controller, other };
  };

  test('writes and checks an edit that comes between them', () => {
    const { chart, controller, other } = twoCharts();
    synth(other);
    controller.metadata.addLabel('late', 'yes');
    expect(ApiObject.of(controller).toJson().metadata.labels).toEqual({ late: 'yes' });
    synth(other);
    bindLoopback(controller);
    expect(() => synth(chart)).toThrow(/loopback-bind/);
  });

  test("sees an edit to another chart's end of a scrape", () => {
    const { chart, controller, other } = twoCharts();
    new PodMonitor(other, 'monitor', { target: controller, credentials: ScrapeCredentials.fromSecret({ name: 'a' }) });
    synth(chart);
    bindLoopback(controller);
    expect(() => synth(other)).toThrow(/loopback-bind/);
  });

  test('renders each chart twice in all, and not once for every other chart', () => {
    const app = Testing.app();
    const produce = vi.fn(() => 'value');
    const charts = Array.from({ length: 10 }, (_, i) => {
      const chart = newChart({ namespace: `n${i}` }, app, `n${i}`);
      const target = controllerIn(chart, {}, { metadata: { name: 'ctl', annotations: { a: Lazy.any({ produce }) } } });
      new Scrape(chart, 'scrape', { target, collectors: [KPS] });
      return chart;
    });
    for (const chart of charts) Testing.synth(chart);
    expect(produce).toHaveBeenCalledTimes(2 * charts.length - 1);
  });
});

test('a chart with nothing of ours, made after the check was turned on, is checked', () => {
  const app = Testing.app();
  ScrapeCheck.of(app).configure({ allScrapes: true, complete: true });
  const chart = newChart(undefined, app);
  const spec = { selector: {}, podMetricsEndpoints: [{}] };
  add(chart, { apiVersion: 'monitoring.coreos.com/v1', kind: 'PodMonitor', metadata: { name: 'theirs' }, spec });
  expect(() => synth(chart)).toThrow(/PodMonitor\/ops\/theirs/);
});

test('a cdk8s that renders in some other way fails loudly', () => {
  const spy = vi.spyOn(App.prototype, 'synthYaml').mockImplementation(() => 'rendered elsewhere');
  onTestFinished(() => spy.mockRestore());
  const { chart } = working();
  expect(() => chart.node.root.synthYaml()).toThrow(/the scrape check did not run/);
  ScrapeCheck.of(chart).configure({ enabled: false });
  expect(chart.node.root.synthYaml()).toBe('rendered elsewhere');
});

test('a report before synthesis changes no output', () => {
  const yaml = (isAsked) => {
    const { chart } = working();
    new kplus.Deployment(chart, 'spread', { spread: true, containers: [{ image: 'a' }] });
    if (isAsked) expect(ScrapeCheck.of(chart).report().scrapes).toHaveLength(1);
    return chart.node.root.synthYaml();
  };
  expect(yaml(true)).toBe(yaml(false));
});

test('a scrape is followed across charts', () => {
  const chart = newChart();
  const target = controllerIn(chart);
  const other = newChart({}, chart.node.root, 'other');
  new Scrape(other, 'scrape', { target, collectors: [KPS] });
  bindLoopback(target);
  expect(() => synth(other)).toThrow(/loopback-bind/);
});

test('charts for two clusters may define the same objects differently', () => {
  const app = Testing.app();
  const targets = [true, false].map((secure) => {
    const chart = newChart(undefined, app, `secure-${secure}`);
    const target = controllerIn(chart, { secure });
    new Scrape(chart, 'scrape', { target, collectors: [KPS] });
    return target;
  });
  expect(ScrapeCheck.of(app).report()).toMatchObject({ scrapes: [{ verdict: 'up' }, { verdict: 'up' }], findings: [] });
  bindLoopback(targets[0]);
  expect(() => app.synthYaml()).toThrow('at secure-true/controller');
});

describe("someone else's broken scrape", () => {
  const withTheirs = () => {
    const { chart } = working();
    add(chart, foreignDeployment({ ports: [{ name: 'http', containerPort: 80 }] }));
    const spec = { selector: { matchLabels: { app: 'theirs' } }, podMetricsEndpoints: [{ port: 'metrics' }] };
    add(chart, { apiVersion: 'monitoring.coreos.com/v1', kind: 'PodMonitor', metadata: { name: 'theirs' }, spec });
    return chart;
  };

  test('goes to standard error, once', () => {
    const chart = withTheirs();
    synth(chart);
    chart.node.root.synthYaml();
    expect(stderr.text.match(/^down +PodMonitor\/ops\/theirs/gm)).toHaveLength(1);
  });

  test('fails synthesis on request', () => {
    const chart = withTheirs();
    ScrapeCheck.of(chart).configure({ allScrapes: true });
    expect(() => synth(chart)).toThrow(/PodMonitor\/ops\/theirs/);
  });
});

describe('configure', () => {
  const bare = () => {
    const chart = newChart();
    new ServiceMonitor(chart, 'monitor', {
      service: new MetricsService(chart, 'service', { target: controllerIn(chart) }),
    });
    return chart;
  };

  test('an unknown scrape is told of, and fails on request until a collector settles it', () => {
    const chart = bare();
    synth(chart);
    expect(stderr.text).toMatch(/^unknown ServiceMonitor\/ops\/ctl-metrics/m);
    expect(stderr.text).toMatch(/--collector.*options of ScrapeCheck/s);
    ScrapeCheck.of(chart).configure({ failOn: FailOn.UNKNOWN });
    expect(() => synth(chart)).toThrow(/the chart is wired correctly/);
    ScrapeCheck.of(chart).configure({ collectors: [KPS] });
    expect(() => synth(chart)).toThrow(/select/);
  });

  test('a controller that nothing scrapes is a warning', () => {
    const chart = newChart();
    controllerIn(chart);
    synth(chart);
    expect(stderr.text).toMatch(/warning .*Deployment\/ops\/ctl/);
    ScrapeCheck.of(chart).configure({ failOn: FailOn.WARNING });
    expect(() => synth(chart)).toThrow(/Deployment\/ops\/ctl/);
  });

  test('complete makes what is absent a fault, and enabled: false turns it all off', () => {
    const chart = bare();
    ScrapeCheck.of(chart).configure({ complete: true });
    expect(() => synth(chart)).toThrow(/down/);
    ScrapeCheck.of(chart).configure({ enabled: false });
    expect([synth(chart).all('ServiceMonitor').length, stderr.text]).toEqual([1, '']);
  });

  test.each([[{ failOn: 'always' }], [{ namespace: 'A' }]])('refuses %j', (options) => {
    expect(() => ScrapeCheck.of(newChart()).configure(options)).toThrow(/is not valid; use/);
  });
});

test('a suppression lets synthesis pass, and leaves the verdict', () => {
  const { chart, controller, scrape } = working();
  const check = ScrapeCheck.of(chart);
  bindLoopback(controller);
  expect(() => check.suppress(controller, 'loopback', 'x')).toThrow(/"loopback" is not a rule/);
  expect(() => check.suppress(controller, 'loopback-bind', ' ')).toThrow(/needs a reason/);
  expect(() => check.suppress(scrape, 'loopback-bind', 'x')).toThrow(/not a single Kubernetes object/);
  check.suppress(controller, 'loopback-bind', 'a mesh sidecar forwards to it');
  expect(synth(chart).report).toMatchObject({ scrapes: [{ verdict: 'down' }], findings: [{ suppressed: true }] });
});
