import { type App, Chart, type ChartProps, Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  Collector,
  ControllerDeployment,
  MetricsCaBundle,
  MetricsFlags,
  MetricsService,
  MetricsTls,
  RelabelAction,
  Scrape,
} from 'cdk8s-scrape';
import type { Construct } from 'constructs';
import { InferenceService, InferenceServiceSpecPredictorLoggerMode } from '../../imports/serving.kserve.io';
import { TrustyAiService, TrustyAiServiceSpecStorageFormat } from '../../imports/trustyai.opendatahub.io';
import { addNamespace } from '../namespace';

export interface TrustyAiProps extends ChartProps {
  /** Whether KServe's logger reaches TrustyAI over plain HTTP. @default false */
  readonly kserveLoggerHttp?: boolean;
}

export enum DeploymentMode {
  RAW = 'RawDeployment',
  SERVERLESS = 'Serverless',
}

const NAME = 'trustyai-service';
const HTTP = { name: 'http', port: 80, targetPort: 8080 };
const HTTPS = { name: 'https', port: 443, targetPort: 4443 };

/** The service does not start without these. */
const SETTINGS = {
  QUARKUS_HTTP_PORT: String(HTTP.targetPort),
  QUARKUS_HIBERNATE_ORM_ACTIVE: 'false',
  SERVICE_STORAGE_FORMAT: 'PVC',
  SERVICE_METRICS_SCHEDULE: '5s',
  SERVICE_DATA_FORMAT: 'CSV',
  STORAGE_DATA_FOLDER: '/inputs',
  STORAGE_DATA_FILENAME: 'data.csv',
};

/**
 * A TrustyAIService on OpenShift, with the Deployment and Service that its operator would make.
 *
 * To run, it also needs OpenShift's service CA and user workload monitoring, the CRDs of TrustyAI and KServe, and the
 * claims trustyai-service-pvc and models. TrustyAI's operator must not run, or it makes a Deployment of the same name.
 */
export class TrustyAiChart extends Chart {
  readonly service: MetricsService;
  /**
   * The CA with which a client verifies the Service. It is absent if the Service serves plain HTTP.
   *
   * For KServe's logger, set `caBundle` to its `configMapName` and `caCertFile` to its `key` in KServe's settings.
   */
  readonly caBundle?: MetricsCaBundle;

  constructor(scope: Construct, id: string, props: TrustyAiProps = {}) {
    super(scope, id, { namespace: 'models', ...props });
    const { kserveLoggerHttp = false } = props;
    addNamespace(this);
    new TrustyAiService(this, 'trustyai', {
      metadata: {
        name: NAME,
        annotations: kserveLoggerHttp ? { 'trustyai.opendatahub.io/kserve-logger-http': 'true' } : {},
      },
      spec: {
        storage: { format: TrustyAiServiceSpecStorageFormat.PVC, folder: '/inputs', size: '1Gi' },
        data: { filename: 'data.csv', format: 'CSV' },
        metrics: { schedule: '5s' },
      },
    });

    const main = kserveLoggerHttp ? HTTP : HTTPS;
    const claim = kplus.PersistentVolumeClaim.fromClaimName(this, 'claim', `${NAME}-pvc`);
    const volume = kplus.Volume.fromPersistentVolumeClaim(this, 'data', claim, { name: 'data' });
    const target = new ControllerDeployment(this, 'service', {
      metadata: { name: NAME },
      container: {
        name: NAME,
        image: 'trustyai/trustyai-service:v0.28.0',
        volumeMounts: [{ path: SETTINGS.STORAGE_DATA_FOLDER, volume }],
        securityContext: { readOnlyRootFilesystem: false },
      },
      metrics: {
        flags: MetricsFlags.none({ certMountPath: '/etc/tls/internal' }),
        secure: !kserveLoggerHttp,
        tls: MetricsTls.openShiftServiceCa({ secretName: `${NAME}-internal` }),
        port: main.targetPort,
        portName: main.name,
        path: '/q/metrics',
      },
    });
    for (const [name, value] of Object.entries(SETTINGS))
      target.container.env.addVariable(name, kplus.EnvValue.fromValue(value));
    this.service = new MetricsService(this, 'endpoint', { target, port: main.port, metadata: { name: NAME } });
    if (!kserveLoggerHttp) {
      serveHttps(target);
      // A Serverless model logs over HTTP whatever the switch says.
      this.service.addPort(HTTP);
      this.caBundle = new MetricsCaBundle(this, 'ca', { service: this.service });
    }
    new Scrape(this, 'scrape', {
      service: this.service,
      collectors: [Collector.openShiftUserWorkload()],
      interval: Duration.seconds(4),
      metricRelabelings: [{ action: RelabelAction.KEEP, sourceLabels: ['__name__'], regex: 'trustyai_.*' }],
    });
  }

  /** Adds a model that logs its inferences to TrustyAI. */
  addModel(name: string, mode: DeploymentMode): InferenceService {
    const scheme = mode === DeploymentMode.RAW && this.service.target.metrics.secure ? 'https' : 'http';
    const url = `${scheme}://${this.service.name}.${this.namespace}.svc.cluster.local`;
    return new InferenceService(this, name, {
      metadata: { name, annotations: { 'serving.kserve.io/deploymentMode': mode } },
      spec: {
        predictor: {
          model: { modelFormat: { name: 'sklearn' }, storageUri: `pvc://models/${name}` },
          logger: { mode: InferenceServiceSpecPredictorLoggerMode.ALL, url },
        },
      },
    });
  }
}

/** TrustyAI takes its TLS settings from the environment. */
function serveHttps({ container, metrics }: ControllerDeployment): void {
  const set = (name: string, value: string) => container.env.addVariable(name, kplus.EnvValue.fromValue(value));
  set('QUARKUS_HTTP_SSL_PORT', String(metrics.port));
  set('QUARKUS_HTTP_SSL_CERTIFICATE_FILES', `${metrics.certMountPath}/tls.crt`);
  set('QUARKUS_HTTP_SSL_CERTIFICATE_KEY_FILES', `${metrics.certMountPath}/tls.key`);
}

export function build(app: App, props: TrustyAiProps = {}): void {
  const chart = new TrustyAiChart(app, 'trustyai', props);
  chart.addModel('credit', DeploymentMode.RAW);
  chart.addModel('churn', DeploymentMode.SERVERLESS);
}
