import { App, Chart, Testing } from 'cdk8s';
import { Collector, ControllerDeployment, checkManifests, FailOn, Scrape, ScrapeCheck } from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'widget', { namespace: 'widget-system' });
const container = { image: 'example/widget:v1' };
const target = new ControllerDeployment(chart, 'controller', { metadata: { name: 'widget' }, container });
new Scrape(chart, 'scrape', { target, collectors: [Collector.kubePrometheus()] });
const canary = new ControllerDeployment(chart, 'canary', { metadata: { name: 'canary' }, container });

const check = ScrapeCheck.of(app);
check.configure({ failOn: FailOn.UNKNOWN });
check.suppress(canary, 'unscraped-workload', 'it lives for a minute');
app.synth();

const { scrapes } = checkManifests(Testing.synth(chart), { complete: true });
const down = scrapes.filter(({ verdict }) => verdict === 'down');

import 'cdk8s-scrape/testing';
import { expect } from 'vitest';

expect(chart).toScrape();
expect(target).toScrape({ allowUnknown: true });

export { app };
