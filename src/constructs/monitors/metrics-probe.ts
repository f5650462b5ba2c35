/** The construct for a probe, and how it finds its prober's address. */

import { Construct, type IConstruct } from 'constructs';
import { PROBE_PATH } from '../../kinds/operator/listing';
import { isIpAddress, isLoopback, isTcp } from '../../kube/address';
import { allContainers } from '../../kube/containers';
import { namesHttps } from '../../programs/protocols';
import { gather, unique } from '../../util/collections';
import { listedEndpoint, parseAddress } from '../endpoints/listed-endpoint';
import type { MetricsTls } from '../endpoints/metrics-tls';
import { type AppObject, findObject } from '../objects/app-object';
import type { ServiceJson, ServicePortJson, WorkloadJson } from '../objects/rendered-shapes';
import { workloadsBehind } from '../objects/service-routes';
import { checkList, checkName, misuse, show, textRule } from '../props/checks';
import { type KindChoice, kindsFor, needCollectors } from '../props/collectors';
import { checkKeys } from '../props/option-keys';
import { Monitor } from './monitor';
import { MonitorWriter } from './monitor-writer';
import { type MonitorProps, SCRAPE_OPTIONS } from './scrape-options';

/**
 * Properties for `MetricsProbe`. Give either `prober` or `proberAddress`.
 *
 * `path`, `secure`, `tls` and `credentials` apply to the collector's request to the prober. The prober's module decides
 * how the prober calls a target. Options that apply to pods or Services throw, and so do those that the Prometheus
 * operator's Probe lacks in 0.87, such as `followRedirects`.
 */
export interface MetricsProbeProps extends MonitorProps {
  /**
   * What the prober calls, in the form that the module expects, such as a URL or `host:port`.
   *
   * Each target becomes the `instance` label of its series, so a URL with a login throws.
   */
  readonly targets: string[];

  /**
   * The prober's Service: a construct of any cdk8s-plus version, an `ApiObject`, or the `Helm` or `Include` that
   * contains it.
   *
   * @default - none; give `proberAddress`
   */
  readonly prober?: IConstruct;

  /**
   * The name of the Service, if `prober` is a `Helm` or `Include` that contains several.
   *
   * @default - the only Service
   */
  readonly proberName?: string;

  /**
   * The host and port of a prober that is not in the app, such as `blackbox.monitoring.svc:9115`.
   *
   * A short name throws, because a collector would look it up in its own namespace. The check cannot see such a prober,
   * so the scrape is `unknown`, which the probe accepts.
   *
   * @default - none; give `prober`
   */
  readonly proberAddress?: string;

  /**
   * The module of the prober's configuration to use. If the app has that configuration, the check fails on a missing
   * module.
   *
   * @default - the prober's own default, which for the blackbox exporter is `http_2xx`
   */
  readonly module?: string;

  /**
   * The number of the port of the prober's Service.
   *
   * @default - the Service's only TCP port
   */
  readonly port?: number;

  /**
   * The name of the port of the prober's Service.
   *
   * @default - the Service's only TCP port
   */
  readonly portName?: string;

  /**
   * The URL path of the prober's probe endpoint.
   *
   * @default '/probe'
   */
  readonly path?: string;

  /**
   * Whether the prober serves HTTPS.
   *
   * @default - true with `tls`, for port 443 and for a port named `https`; otherwise false
   */
  readonly secure?: boolean;

  /**
   * How the collector verifies the prober's certificate.
   *
   * @default - the prober's host name is verified with the CAs that the collector trusts
   */
  readonly tls?: MetricsTls;
}

const OF_SERVICE = ['prober', 'proberName', 'port', 'portName'] as const;
const OWN_OPTIONS = [...OF_SERVICE, 'proberAddress', 'targets', 'module', 'path', 'secure', 'tls', 'metadata'] as const;

/** The operator's reloader replaces `$(NAME)` in a configuration, and vmagent replaces `%{NAME}`. */
const WORD = textRule("text with no white space, '$(' or '%{'", /^\S+$/, /\$\(|%\{/);

/**
 * Has a prober, such as the blackbox exporter, call some targets.
 *
 * It writes a Probe, or a VMProbe on VictoriaMetrics, and throws for a stack that has no such kind. The object is named
 * after the construct's path by default. A failed probe leaves `up` at 1 and sets `probe_success` to 0, so add
 * `ScrapeAlerts`.
 */
export class MetricsProbe extends Monitor {
  /** @internal */
  readonly _writer: MonitorWriter;

  constructor(scope: Construct, id: string, props: MetricsProbeProps) {
    super(scope, id);
    checkKeys(this, props, [...OWN_OPTIONS, ...SCRAPE_OPTIONS]);
    const targets = targetsOf(this, props);
    const { module, path = PROBE_PATH, secure, tls, proberAddress, metadata } = props;
    if (module !== undefined) checkName(this, 'module', module, WORD);
    const { address, seemsSecure } = proberAddress === undefined ? ofService(this, props) : ofAddress(this, props);
    const collectors = needCollectors(this, props.collectors);
    // Each collector that has a kind of its own for probes reads the operator's too, so one object serves them all.
    const { kind } = kindsFor(this, collectors, 'probes')[0] as KindChoice;
    const whyUnknown = proberAddress && 'someone else deploys the prober';
    const listed = { prober: address, module, targetGroups: [{ targets }] };
    const place = { seemsSecure, namespace: metadata?.namespace, whyUnknown };
    const endpoint = listedEndpoint(this, listed, { path, secure, tls }, place);
    this._writer = new MonitorWriter(this, { kind, endpoint, props: { ...props, collectors } });
  }
}

function targetsOf(where: IConstruct, props: MetricsProbeProps): string[] {
  const { targets, params } = props ?? {};
  checkList(where, 'targets', targets, 'strings');
  if (!targets?.length) throw misuse(where, 'no targets are given; pass at least one, such as https://example.com');
  if (params?.target || params?.module) {
    const [key, prop] = params.target ? ['target', 'targets'] : ['module', 'module'];
    throw misuse(where, `params.${key} is set by the probe itself; use ${prop} instead`);
  }
  const withLogin = targets.findIndex((target) => /^(\w+:\/\/)?[^/?#@]*@/.test(target));
  if (withLogin < 0) return unique(targets.map((target, i) => checkName(where, `targets[${i}]`, target, WORD)));
  throw misuse(
    where,
    `targets[${withLogin}] contains a login, which each series would show in its instance label; put the login in the prober's module`,
  );
}

function ofAddress(where: Construct, props: MetricsProbeProps) {
  const other = OF_SERVICE.find((key) => props[key] !== undefined);
  if (other) throw misuse(where, `${other} and proberAddress are both given; remove one`);
  const { host, port } = parseAddress(where, 'proberAddress', props.proberAddress);
  if (!host.includes('.') && !isIpAddress(host) && !isLoopback(host)) {
    throw misuse(where, `each collector would look ${host} up in its own namespace; write ${host}.NAMESPACE.svc`);
  }
  return { address: props.proberAddress, seemsSecure: port === 443 };
}

function ofService(where: Construct, { prober, proberName, port, portName }: MetricsProbeProps) {
  if (!Construct.isConstruct(prober)) {
    throw misuse(
      where,
      `prober is ${show(prober)}; pass the prober's Service, or set proberAddress to its host and port`,
    );
  }
  const service = findObject(where, 'prober', prober, ['Service'], proberName);
  const { metadata, spec } = service.read<ServiceJson>(where);
  if (!metadata.namespace) {
    throw misuse(where, `the address of ${service.title} needs a namespace; set one on the Service or on its chart`);
  }
  const ports = spec?.ports?.filter(isTcp) ?? [];
  const [chosen, second] = ports.filter(
    (one) => (port ?? one.port) === one.port && (portName ?? one.name) === one.name,
  );
  if (!chosen || second) {
    const choices = ports.map((one) => `${one.port} (${one.name ?? 'unnamed'})`).join(', ');
    const fix = choices ? `set port or portName to one of ${choices}` : 'add a TCP port to the Service first';
    throw misuse(where, `${service.title} has ${second ? 'several ports' : 'no such TCP port'}; ${fix}`);
  }
  // The name of a headless Service leads straight to a pod, so nothing translates the port.
  const number = spec?.clusterIP === 'None' ? portOnPods(where, service, chosen) : chosen.port;
  const seemsSecure = chosen.port === 443 || namesHttps(chosen.name);
  return { address: `${service.name}.${metadata.namespace}.svc:${number}`, seemsSecure };
}

function portOnPods(where: Construct, service: AppObject, { port, targetPort = port }: ServicePortJson): number {
  if (typeof targetPort === 'number') return targetPort;
  const numbers = gather(workloadsBehind(service), (workload) => {
    const pod = workload.read<WorkloadJson>(where).spec.template.spec;
    const named = gather(allContainers(pod), ({ ports }) => ports).filter(({ name }) => name === targetPort);
    return named.map(({ containerPort }) => containerPort);
  });
  const [number, other] = unique(numbers);
  if (number && !other) return number;
  throw misuse(
    where,
    `${service.title} is headless, and its targetPort ${targetPort} does not resolve to a single port number in its chart; add the prober's workload first, or set proberAddress with the pods' port`,
  );
}
