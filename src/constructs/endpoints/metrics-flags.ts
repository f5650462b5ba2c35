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
   * @default - Kueue's defaults; on an adopted workload, the file that it already mounts
   */
  readonly config?: Record<string, unknown>;
}

/** Options for `MetricsFlags.kubeRbacProxy`. */
export interface KubeRbacProxyOptions {
  /** The proxy's image. */
  readonly image: string;

  /**
   * The name of the proxy's container. On an adopted workload, one of this name is rewired and not added.
   *
   * @default 'kube-rbac-proxy'
   */
  readonly containerName?: string;

  /**
   * How the controller is told to serve plain HTTP on loopback. A scaffold from 4.1 on needs `kubebuilder()`.
   *
   * @default - `--metrics-bind-address` alone, as in the kubebuilder scaffolds that came with the proxy
   */
  readonly upstream?: MetricsFlags;

  /**
   * The port that the controller serves the proxy on.
   *
   * @default 8080
   */
  readonly upstreamPort?: number;
}

/** Options for `MetricsFlags.none`. */
export interface NoFlagsOptions {
  /**
   * Where to mount `tls.crt` and `tls.key`, when TLS is verified.
   *
   * @default - `/etc/<port name>-certs`
   */
  readonly certMountPath?: string;
}

/** A program's flags, named with or without their dashes. Give `address`, or `port` with or without `host`. */
export interface CustomFlagsOptions extends NoFlagsOptions {
  /**
   * The flag that takes `host:port`.
   *
   * @default - none
   */
  readonly address?: string;

  /**
   * The flag that takes the host alone.
   *
   * @default - none
   */
  readonly host?: string;

  /**
   * The flag that takes the port alone.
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
   * The flag that takes the key's path.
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

/** A dialect: how a program is told where and how to serve its metrics. */
export class MetricsFlags {
  /** A kubebuilder scaffold from 4.1 on: `--metrics-bind-address`, `--metrics-secure` and `--metrics-cert-path`. */
  static kubebuilder(): MetricsFlags {
    return new MetricsFlags({ call: 'kubebuilder()', dialect: kubebuilder.dialect });
  }

  /** KServe's llmisvc controller: `--metrics-addr` and `--metrics-secure`. */
  static kserveLlmisvc(): MetricsFlags {
    return new MetricsFlags({ call: 'kserveLlmisvc()', dialect: kserveLlmisvc.dialect });
  }

  /**
   * Karmada's components: `--metrics-bind-address`, always plain HTTP.
   *
   * karmada-search and karmada-aggregated-apiserver have no such flag, and take `kubeComponent()`.
   */
  static karmada(): MetricsFlags {
    return new MetricsFlags({ call: 'karmada()', dialect: karmada.dialect });
  }

  /** Kueue: a config file, always HTTPS with a token. The pods roll when the file changes. */
  static kueue(options: KueueFlagsOptions = {}): MetricsFlags {
    checkKeys('MetricsFlags.kueue', options, ['config']);
    const { config } = options;
    if (config !== undefined && !isRecord(config)) {
      throw misuse('MetricsFlags.kueue', `config is ${show(config)}; pass the parsed configuration, as an object`);
    }
    return new MetricsFlags({ call: 'kueue()', dialect: kueue.dialect, config });
  }

  /** A Kubernetes component or aggregated API server: `--bind-address` and `--secure-port`, always HTTPS. */
  static kubeComponent(): MetricsFlags {
    return new MetricsFlags({ call: 'kubeComponent()', dialect: kubeComponent.dialect });
  }

  /** A kube-rbac-proxy sidecar, which serves HTTPS in front of a controller that binds loopback. */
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

  /** Any other program that takes flags. */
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

  /** A program that takes no flags. It must already serve what `metrics` describes, by default plain HTTP on 8080. */
  static none(options: NoFlagsOptions = {}): MetricsFlags {
    checkKeys('MetricsFlags.none', options, ['certMountPath']);
    const certMountPath = mountPathOf('MetricsFlags.none', options);
    return new MetricsFlags({ call: 'none()', dialect: noFlags.dialect, certMountPath });
  }

  /** Keeps any other value from passing for this type. */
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
