import { App, Chart, Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-33';
import { Collector, ControllerDeployment, MetricsFlags, MetricsTarget, Scrape } from 'cdk8s-scrape';
import type { Construct } from 'constructs';

export const collectors = [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })];

export class MyChart extends Chart {
  constructor(scope: Construct, id: string) {
    super(scope, id, { namespace: 'web' });

    const controller = new ControllerDeployment(this, 'controller', {
      metadata: { name: 'controller' },
      container: { image: 'example.com/controller:v1' },
    });
    new Scrape(this, 'scrape', { target: controller, collectors, interval: Duration.seconds(30) });

    const workload = new kplus.Deployment(this, 'newer', {
      metadata: { name: 'newer' },
      containers: [{ image: 'example.com/controller:v1' }],
      serviceAccount: new kplus.ServiceAccount(this, 'account', { metadata: { name: 'newer' } }),
    });
    const target = MetricsTarget.adopt(this, 'adopted', { workload, metrics: { flags: MetricsFlags.kubebuilder() } });
    new Scrape(this, 'adopted-scrape', { target, collectors });
  }
}

const app = new App();
new MyChart(app, 'app');
app.synth();
