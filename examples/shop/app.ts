import { type App, Chart, type ChartProps, Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-33';
import { Collector, MetricsRules, MetricsService, Scrape } from 'cdk8s-scrape';
import type { Construct } from 'constructs';
import { addNamespace } from '../namespace';

export interface ShopProps extends ChartProps {
  readonly collectors: Collector[];
}

/**
 * A web app, its database, and the ingress controller in front of them. Each scrape is one statement.
 *
 * To run, it also needs the Prometheus operator's CRDs, the Secret db-login with the key `password`, and the
 * ingress-nginx chart with `controller.metrics.enabled`.
 */
export class ShopChart extends Chart {
  constructor(scope: Construct, id: string, props: ShopProps) {
    super(scope, id, { namespace: 'shop', ...props });
    const { collectors } = props;
    addNamespace(this);

    // The web app serves its metrics beside its pages.
    const { monitor } = new Scrape(this, 'web-scrape', { workload: this.addWeb(), port: 8080, collectors });

    // Of the database's two ports, one is named for metrics.
    new Scrape(this, 'db-scrape', { workload: this.addDatabase(), collectors });

    // Someone else installs this chart, so the check cannot follow the scrape.
    new Scrape(this, 'ingress-scrape', {
      service: MetricsService.fromLabels(this, 'ingress', {
        namespace: 'ingress-nginx',
        labels: { 'app.kubernetes.io/name': 'ingress-nginx', 'app.kubernetes.io/component': 'controller' },
        portName: 'metrics',
      }),
      collectors,
      acceptUnknown: 'the platform team installs ingress-nginx',
    });

    const rateOf = (matchers: string) => `sum(rate(http_requests_total{${matchers}}[5m]))`;
    new MetricsRules(this, 'rules', {
      monitor,
      rules: [
        {
          alert: 'ShopRequestsFailing',
          expr: `${rateOf(`${monitor.seriesSelector},code=~"5.."`)} / ${rateOf(monitor.seriesSelector)} > 0.05`,
          duration: Duration.minutes(10),
          labels: { severity: 'critical' },
          annotations: { summary: '{{ $value | humanizePercentage }} of the requests to the shop fail.' },
        },
      ],
    });
  }

  private addWeb(): kplus.Deployment {
    const web = new kplus.Deployment(this, 'web', {
      metadata: { name: 'web' },
      containers: [{ image: 'example/shop:v1', ports: [{ name: 'http', number: 8080 }] }],
    });
    web.exposeViaService({ name: 'web', ports: [{ port: 80, targetPort: 8080 }] });
    return web;
  }

  private addDatabase(): kplus.StatefulSet {
    const password = kplus.Secret.fromSecretName(this, 'db-login', 'db-login').envValue('password');
    const service = new kplus.Service(this, 'db-service', {
      metadata: { name: 'db' },
      clusterIP: 'None',
      ports: [{ name: 'postgres', port: 5432 }],
    });
    const postgres = {
      name: 'postgres',
      image: 'postgres:17',
      ports: [{ name: 'postgres', number: 5432 }],
      envVariables: { POSTGRES_PASSWORD: password },
      securityContext: { user: 999, readOnlyRootFilesystem: false },
    };
    const exporter = {
      name: 'exporter',
      image: 'prometheuscommunity/postgres-exporter:v0.17.1',
      ports: [{ name: 'metrics', number: 9187 }],
      envVariables: {
        DATA_SOURCE_URI: kplus.EnvValue.fromValue('localhost/postgres?sslmode=disable'),
        DATA_SOURCE_USER: kplus.EnvValue.fromValue('postgres'),
        DATA_SOURCE_PASS: password,
      },
      securityContext: { user: 65534 },
    };
    return new kplus.StatefulSet(this, 'db', { metadata: { name: 'db' }, service, containers: [postgres, exporter] });
  }
}

export function build(app: App): void {
  new ShopChart(app, 'shop', {
    collectors: [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })],
  });
}
