import { DNS_LABEL } from '../../kube/names';
import type { Dialect } from '../../programs/dialect';
import { karmada, kserveLlmisvc, kubebuilder } from '../../programs/known/controller-runtime';
import { customProgram, noFlags } from '../../programs/known/described';
import { kubeComponent, kubeRbacProxy } from '../../programs/known/kubernetes';
import { kueue } from '../../programs/known/kueue';
import { isRecord } from '../../util/collections';
import { checkName, checkPort, misuse, show, textRule } from '../props/checks';
import { checkKeys } from '../props/option-keys';

/** Options for `MetricsFlags.kueue`. */
export interface KueueFlagsOptions {
  /**
   * Kueue's configuration, as an object. The metrics settings are merged into a copy of it.
   *
   * A `localQueueMetrics` block gets `enable: true` unless it sets `enable`, because Kueue reads a block without it as
   * off. Set feature gates here or by flag; with both, Kueue does not start.
   *
   * @default - Kueue's defaults; on an adopted workload, the file that the workload already mounts
   */
  readonly config?: Record<string, unknown>;
}

/** Options for `MetricsFlags.kubeRbacProxy`. */
export interface KubeRbacProxyOptions {
  /** The proxy's image. */
  readonly image: string;

  /**
   * The name of the proxy's container. If an adopted workload has a container of this name, it is reconfigured.
   *
   * @default 'kube-rbac-proxy'
   */
  readonly containerName?: string;

  /**
   * The flags that make the controller serve plain HTTP on loopback.
   *
   * A kubebuilder scaffold from 4.1 on needs `MetricsFlags.kubebuilder()`, or it would serve HTTPS to the proxy.
   *
   * @default - only `--metrics-bind-address`, as in the kubebuilder scaffolds that came with the proxy
   */
  readonly upstream?: MetricsFlags;

  /**
   * The loopback port on which the controller serves its metrics to the proxy.
   *
   * @default 8080
   */
  readonly upstreamPort?: number;
}

/** Options for `MetricsFlags.none`. */
export interface NoFlagsOptions {
  /**
   * The directory in which to mount `tls.crt` and `tls.key`, when TLS is verified. The program must load them from
   * there.
   *
   * @default - `/etc/<port name>-certs`
   */
  readonly certMountPath?: string;
}

/**
 * The names of a program's flags, with or without their dashes. Give either `address`, or `port` and optionally `host`.
 */
export interface CustomFlagsOptions extends NoFlagsOptions {
  /**
   * The flag that takes `host:port`.
   *
   * @default - none
   */
  readonly address?: string;

  /**
   * The flag that takes only the host.
   *
   * @default - none
   */
  readonly host?: string;

  /**
   * The flag that takes only the port.
   *
   * @default - none
   */
  readonly port?: string;

  /**
   * The boolean flag that turns HTTPS on. With it, the endpoint defaults to HTTPS with a token.
   *
   * @default - none, and the endpoint defaults to plain HTTP
   */
  readonly secure?: string;

  /**
   * The flag that takes the directory of `tls.crt` and `tls.key`.
   *
   * @default - none
   */
  readonly certDir?: string;

  /**
   * The flag that takes the certificate's path. Give it with `keyFile`.
   *
   * @default - none
   */
  readonly certFile?: string;

  /**
   * The flag that takes the private key's path. Give it with `certFile`.
   *
   * @default - none
   */
  readonly keyFile?: string;
}

/** @internal */
export interface FlagsSpec extends NoFlagsOptions, KueueFlagsOptions {
  /** The call that made the flags, as errors quote it. */
  readonly call: string;
  readonly dialect: Dialect;
  readonly proxy?: Required<Omit<KubeRbacProxyOptions, 'upstream'>> & { readonly upstream: FlagsSpec };
}

const FLAG_NAME = textRule("a flag's name, such as metrics-addr", /^-{0,2}[a-z0-9][-.\w]*$/i);
const DIRECTORY = textRule('an absolute path', /^(\/(?!\.\.?(\/|$))[-.\w]+)+\/?$/);

/**
 * The flags or config file that tell a program where and how to serve its metrics. Annotations call this its dialect.
 */
export class MetricsFlags {
  /**
   * A kubebuilder scaffold from 4.1 on: `--metrics-bind-address`, `--metrics-secure` and `--metrics-cert-path`.
   *
   * It serves HTTPS with a token by default, or plain HTTP. Verified TLS needs a scaffold from 4.4 on. No flag sets the
   * path, so the program's own code must serve any `path` that you give. For a scaffold before 4.1, use `custom({
   * address: 'metrics-bind-address' })` or `kubeRbacProxy`.
   */
  static kubebuilder(): MetricsFlags {
    return new MetricsFlags({ call: 'kubebuilder()', dialect: kubebuilder.dialect });
  }

  /**
   * KServe's llmisvc controller: `--metrics-addr` and `--metrics-secure`.
   *
   * It serves HTTPS with a token by default, or plain HTTP. To start, it needs a webhook certificate, which you mount
   * at `/tmp/k8s-webhook-server/serving-certs`.
   */
  static kserveLlmisvc(): MetricsFlags {
    return new MetricsFlags({ call: 'kserveLlmisvc()', dialect: kserveLlmisvc.dialect });
  }

  /**
   * Karmada's components: `--metrics-bind-address`. They always serve plain HTTP.
   *
   * karmada-search and karmada-aggregated-apiserver have no such flag, so use `kubeComponent()` for them. Karmada's
   * images run as root, so a `ControllerDeployment` needs `securityContext: { user }`. The metrics adapter also needs a
   * writable `--cert-dir`.
   */
  static karmada(): MetricsFlags {
    return new MetricsFlags({ call: 'karmada()', dialect: karmada.dialect });
  }

  /**
   * Kueue: `--config`, and `metrics.bindAddress` in that file. It always serves HTTPS with a token.
   *
   * The file is written to a ConfigMap, and the pods roll when it changes. Monitors default to `honorLabels`, which
   * keeps each queue's `namespace` label.
   *
   * Kueue's webhook Secret is mounted, and you must create it empty. An emptyDir is mounted at `/visibility`, unless
   * the gate `VisibilityOnDemand` is off. Verified TLS turns Kueue's own certificate management off. You must then
   * mount a webhook certificate at `/tmp/k8s-webhook-server/serving-certs`, and `/visibility` gets the metrics
   * certificate.
   */
  static kueue(options: KueueFlagsOptions = {}): MetricsFlags {
    checkKeys('MetricsFlags.kueue', options, ['config']);
    const { config } = options;
    if (config !== undefined && !isRecord(config)) {
      throw misuse('MetricsFlags.kueue', `config is ${show(config)}; pass the parsed configuration, as an object`);
    }
    return new MetricsFlags({ call: 'kueue()', dialect: kueue.dialect, config });
  }

  /**
   * A Kubernetes component or aggregated API server: `--bind-address`, `--secure-port` and the `--tls-*` files.
   *
   * It serves HTTPS, by default with a token. If TLS is not verified, `--cert-dir` is set to an emptyDir, unless you
   * pass that flag. With `--authentication-kubeconfig`, another API server reviews the tokens. The pods then get no
   * RBAC, the scrape needs `credentials`, and the check reports it as `unknown`.
   */
  static kubeComponent(): MetricsFlags {
    return new MetricsFlags({ call: 'kubeComponent()', dialect: kubeComponent.dialect });
  }

  /**
   * A kube-rbac-proxy sidecar, in front of a controller that binds 127.0.0.1. It serves HTTPS, by default with a token.
   */
  static kubeRbacProxy(options: KubeRbacProxyOptions): MetricsFlags {
    const where = 'MetricsFlags.kubeRbacProxy';
    checkKeys(where, options, ['image', 'containerName', 'upstream', 'upstreamPort']);
    if (!options?.image) throw misuse(where, 'no image is given; pass the kube-rbac-proxy image that you trust');
    const { image, containerName = 'kube-rbac-proxy', upstreamPort = 8080 } = options;
    const upstream = options.upstream ?? MetricsFlags.custom({ address: kubebuilder.dialect.flags.address });
    if (!upstream._spec?.dialect.modes.includes('plain')) {
      throw misuse(
        where,
        'upstream cannot serve plain HTTP; pass MetricsFlags that can, or use these flags without the proxy',
      );
    }
    checkName(where, 'containerName', containerName, DNS_LABEL);
    checkPort(where, 'upstreamPort', upstreamPort);
    const proxy = { image, containerName, upstream: upstream._spec, upstreamPort };
    return new MetricsFlags({ call: 'kubeRbacProxy()', dialect: kubeRbacProxy.dialect, proxy });
  }

  /**
   * Any other program, with the flags that you name.
   *
   * It serves HTTPS with a token by default if you name a `secure` flag, and otherwise plain HTTP.
   */
  static custom(options: CustomFlagsOptions): MetricsFlags {
    const where = 'MetricsFlags.custom';
    const flags: Record<string, string> = {};
    const settings = ['address', 'host', 'port', 'secure', 'certDir', 'certFile', 'keyFile'] as const;
    checkKeys(where, options, [...settings, 'certMountPath']);
    for (const key of settings) {
      if (options?.[key] !== undefined) flags[key] = checkName(where, key, options[key], FLAG_NAME).replace(/^-+/, '');
    }
    if (!flags.address === !flags.port || (flags.address && flags.host)) {
      throw misuse(where, 'exactly one flag must set the port; set either address, or port with or without host');
    }
    if (!flags.certFile !== !flags.keyFile) throw misuse(where, 'only one of certFile and keyFile is given; set both');
    const twice = Object.values(flags).find((name, i, all) => all.indexOf(name) < i);
    if (twice) throw misuse(where, `--${twice} is given for two settings; name each setting's own flag`);
    const certMountPath = mountPathOf(where, options);
    return new MetricsFlags({ call: 'custom()', dialect: customProgram(flags).dialect, certMountPath });
  }

  /** Sets no flags. The program must already serve what `metrics` describes, which by default is plain HTTP on 8080. */
  static none(options: NoFlagsOptions = {}): MetricsFlags {
    checkKeys('MetricsFlags.none', options, ['certMountPath']);
    const certMountPath = mountPathOf('MetricsFlags.none', options);
    return new MetricsFlags({ call: 'none()', dialect: noFlags.dialect, certMountPath });
  }

  /** Stops TypeScript from accepting another object of the same shape. */
  declare private readonly nominal: never;

  /** @internal */
  readonly _spec: FlagsSpec;

  private constructor(spec: FlagsSpec) {
    this._spec = spec;
  }
}

function mountPathOf(where: string, { certMountPath }: NoFlagsOptions): string | undefined {
  if (certMountPath === undefined) return undefined;
  return checkName(where, 'certMountPath', certMountPath, DIRECTORY).replace(/\/$/, '');
}
