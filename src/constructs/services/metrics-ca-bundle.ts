import { Chart } from 'cdk8s';
import { ConfigMap, type IStorage, Secret, Volume } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { DNS_LABEL, deriveName } from '../../kube/names';
import { checkName, misuse } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { type IMetricsServiceRef, serviceOf } from './service-description';

/** Properties for `MetricsCaBundle`. */
export interface MetricsCaBundleProps {
  /** The Service that the client calls. */
  readonly service: IMetricsServiceRef;

  /**
   * The client's namespace.
   *
   * @default - the chart's, or else the Service's
   */
  readonly namespace?: string;
}

/** The CA that verifies a Service, for a client other than the collector. A cdk8s-plus container can mount it. */
export class MetricsCaBundle extends Construct implements IStorage {
  /** The ConfigMap that holds it, if a ConfigMap does. */
  readonly configMapName?: string;
  /** The Secret that holds it, if a Secret does. */
  readonly secretName?: string;
  /** Its key there, and its file name where it is mounted. */
  readonly key: string;

  private readonly volume: Volume;

  constructor(scope: Construct, id: string, props: MetricsCaBundleProps) {
    super(scope, id);
    checkKeys(this, props, ['service', 'namespace']);
    const service = serviceOf(this, props?.service);
    const { certificate, namespace: home } = service.endpoint;
    if (!certificate) {
      throw misuse(
        this,
        `no CA verifies Service ${service.name}; set tls in its target's metrics, and do not set secure to false`,
      );
    }
    if (certificate.leavesOut(service.name)) {
      const covered = certificate.serverName(this);
      throw misuse(
        this,
        `the certificate is for ${covered}, not for Service ${service.name}; have the client call that name`,
      );
    }
    const namespace = checkName(this, 'namespace', props.namespace ?? Chart.of(this).namespace ?? home, DNS_LABEL);
    const { store, name, key } = certificate.caIn(this, namespace);
    this.key = key;

    // The Secret may also hold the server's private key, which the client must not see.
    const options = { name: deriveName(service.name, '-ca', DNS_LABEL), items: { [key]: { path: key } } };
    if (store === 'Secret') {
      this.secretName = name;
      this.volume = Volume.fromSecret(this, 'Volume', Secret.fromSecretName(this, 'Source', name), options);
    } else {
      this.configMapName = name;
      this.volume = Volume.fromConfigMap(this, 'Volume', ConfigMap.fromConfigMapName(this, 'Source', name), options);
    }
  }

  /** A volume with the one file. */
  asVolume(): Volume {
    return this.volume;
  }
}
