import { Chart } from 'cdk8s';
import { ConfigMap, type IStorage, Secret, Volume } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { DNS_LABEL, deriveName } from '../../kube/names';
import { checkName, misuse } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { type IMetricsServiceRef, serviceOf } from './service-description';

/** Properties for `MetricsCaBundle`. */
export interface MetricsCaBundleProps {
  /** The Service that the client calls. Its target must have verified TLS. */
  readonly service: IMetricsServiceRef;

  /**
   * The client's namespace. With OpenShift's service CA it can be any namespace. Otherwise the CA must be stored there.
   *
   * @default - the chart's namespace, or else the Service's namespace
   */
  readonly namespace?: string;
}

/**
 * The CA that verifies a Service, for a client other than the collector.
 *
 * A cdk8s-plus container can mount it. Only the CA's file is mounted, and never the server's private key.
 */
export class MetricsCaBundle extends Construct implements IStorage {
  /** The name of the ConfigMap that holds the CA, if the CA is in a ConfigMap. */
  readonly configMapName?: string;
  /** The name of the Secret that holds the CA, if the CA is in a Secret. */
  readonly secretName?: string;
  /** The CA's key in that ConfigMap or Secret, which is also its file name when it is mounted. */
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

  /** Returns a volume that contains only the CA's file. */
  asVolume(): Volume {
    return this.volume;
  }
}
