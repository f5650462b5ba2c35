import type { ApiObjectMetadata } from 'cdk8s';
import type { ISecret } from 'cdk8s-plus-28';
import { DATA_KEY } from '../../kube/names';
import type { ClientTls, Credentials, StoredValue } from '../../prometheus/job';
import { type NamedObject, nameOf } from '../endpoints/metrics-tls';
import { checkBoolean, checkList, checkName, checkObject, misuse, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';

/** Options for a password or token that the app checks itself. */
export interface AppCredentialsOptions {
  /**
   * Whether the credentials may be sent over plain HTTP, where whoever sees the traffic can read them.
   *
   * For OAuth2, this also allows a `tokenUrl` that starts with `http://`.
   *
   * @default false - sending them over plain HTTP throws
   */
  readonly allowPlainHttp?: boolean;
}

/** Options for `ScrapeCredentials.basicAuth`. */
export interface BasicAuthOptions extends AppCredentialsOptions {
  /**
   * The key in the Secret that holds the username.
   *
   * @default 'username'
   */
  readonly usernameKey?: string;

  /**
   * The key in the Secret that holds the password.
   *
   * @default 'password'
   */
  readonly passwordKey?: string;

  /**
   * The username as text. Google's collector needs it, because that collector cannot read it from the Secret.
   *
   * @default - none, so Google's collector cannot be used
   */
  readonly username?: string;
}

/** Options for `ScrapeCredentials.oauth2`. */
export interface OAuth2Options extends AppCredentialsOptions {
  /** The URL from which the collector gets a token. It must use HTTPS, unless `allowPlainHttp` is set. */
  readonly tokenUrl: string;

  /**
   * The key in the Secret that holds the client id.
   *
   * @default 'client-id'
   */
  readonly clientIdKey?: string;

  /**
   * The key in the Secret that holds the client secret.
   *
   * @default 'client-secret'
   */
  readonly clientSecretKey?: string;

  /**
   * The client id as text. Google's collector needs it, because that collector cannot read it from the Secret.
   *
   * @default - none, so Google's collector cannot be used
   */
  readonly clientId?: string;

  /**
   * The scopes to ask for.
   *
   * @default - none
   */
  readonly scopes?: string[];

  /**
   * Further parameters of the request for a token, such as `audience`.
   *
   * @default - none
   */
  readonly endpointParams?: Record<string, string>;
}

/** Options for `ScrapeCredentials.clientCertificate`. */
export interface ClientCertificateOptions {
  /**
   * The key in the Secret that holds the certificate.
   *
   * @default 'tls.crt'
   */
  readonly certificateKey?: string;

  /**
   * The key in the Secret that holds the private key.
   *
   * @default 'tls.key'
   */
  readonly privateKeyKey?: string;
}

/** @internal */
export interface CredentialsSpec extends AppCredentialsOptions {
  readonly source: 'collectorToken' | 'dedicatedToken' | 'fromSecret' | 'basicAuth' | 'oauth2' | 'clientCertificate';
  /** What goes in the Authorization header, where that comes from a Secret. */
  readonly header?: Credentials;
  readonly tls?: Pick<ClientTls, 'certificate' | 'key'>;
  /** The Secret's namespace, where that is known. */
  readonly namespace?: string;
}

/**
 * The token, password or client certificate that a scrape sends.
 *
 * A Secret must be in the monitor's namespace. An app that checks credentials itself needs no `auth`, and gets no RBAC.
 * For a token that can only read the metrics, use `MetricsReaderRBAC.dedicatedToken`.
 */
export class ScrapeCredentials {
  /**
   * The collector's own ServiceAccount token, which is then sent even to a server that is not verified.
   *
   * That token can usually list pods and Services across the cluster. It works with a ServiceMonitor and with
   * VictoriaMetrics' kinds, if the collector lets monitors refer to files, and never over plain HTTP. `Scrape` grants
   * the collector the path. With a monitor that you make yourself, add the collector to a `MetricsReaderRBAC`.
   */
  static collectorToken(): ScrapeCredentials {
    return new ScrapeCredentials({ source: 'collectorToken' });
  }

  /**
   * A bearer token from a Secret. You must grant the token's owner the metrics path yourself.
   *
   * The token is under `key`, which is `token` by default.
   */
  static fromSecret(
    secret: ISecret | NamedObject,
    key = 'token',
    options: AppCredentialsOptions = {},
  ): ScrapeCredentials {
    const { where, valueAt, spec } = secretFor('fromSecret', secret, options);
    checkKeys(where, options, ['allowPlainHttp']);
    return new ScrapeCredentials({ ...spec, header: { type: 'token', source: valueAt('key', key) } });
  }

  /** A username and password from a Secret, for HTTP basic auth. */
  static basicAuth(secret: ISecret | NamedObject, options: BasicAuthOptions = {}): ScrapeCredentials {
    const { where, valueAt, spec } = secretFor('basicAuth', secret, options);
    checkKeys(where, options, ['usernameKey', 'passwordKey', 'username', 'allowPlainHttp']);
    const username = valueAt('usernameKey', options?.usernameKey ?? 'username');
    const password = valueAt('passwordKey', options?.passwordKey ?? 'password');
    const header = { type: 'basic', username, nameAsText: options?.username, password } as const;
    return new ScrapeCredentials({ ...spec, header });
  }

  /** A token that the collector gets by OAuth2, with a client id and client secret from a Secret. */
  static oauth2(secret: ISecret | NamedObject, options: OAuth2Options): ScrapeCredentials {
    const { where, valueAt, spec } = secretFor('oauth2', secret, options);
    const ofClient = ['clientIdKey', 'clientSecretKey', 'clientId'] as const;
    checkKeys(where, options, ['tokenUrl', ...ofClient, 'scopes', 'endpointParams', 'allowPlainHttp']);
    checkTokenUrl(where, options?.tokenUrl, spec.allowPlainHttp);
    const { tokenUrl, scopes, endpointParams, clientIdKey = 'client-id', clientSecretKey = 'client-secret' } = options;
    checkList(where, 'scopes', scopes, 'strings');
    checkObject(where, 'endpointParams', endpointParams);
    const header = {
      type: 'oauth2',
      tokenUrl,
      clientId: valueAt('clientIdKey', clientIdKey),
      nameAsText: options.clientId,
      secret: valueAt('clientSecretKey', clientSecretKey),
      scopes: scopes && [...scopes],
      endpointParams: endpointParams && { ...endpointParams },
    } as const;
    return new ScrapeCredentials({ ...spec, header });
  }

  /** A TLS client certificate and its private key, from a Secret. It always needs HTTPS. */
  static clientCertificate(secret: ISecret | NamedObject, options: ClientCertificateOptions = {}): ScrapeCredentials {
    const { where, valueAt, spec } = secretFor('clientCertificate', secret, options);
    checkKeys(where, options, ['certificateKey', 'privateKeyKey']);
    const certificate = valueAt('certificateKey', options?.certificateKey ?? 'tls.crt');
    const key = valueAt('privateKeyKey', options?.privateKeyKey ?? 'tls.key');
    return new ScrapeCredentials({ ...spec, tls: { certificate, key } });
  }

  /** @internal */
  static _dedicated(namespace: string, name: string): ScrapeCredentials {
    const header = { type: 'token', source: { store: 'Secret', name, key: 'token' } } as const;
    return new ScrapeCredentials({ source: 'dedicatedToken', header, namespace });
  }

  /** Stops TypeScript from accepting another object of the same shape. */
  declare private readonly nominal: never;

  /** @internal */
  readonly _spec: CredentialsSpec;

  private constructor(spec: CredentialsSpec) {
    this._spec = spec;
  }
}

/** Checks what all the factories that take a Secret have in common, and gives their part of the spec. */
function secretFor(source: CredentialsSpec['source'], secret: NamedObject, options: object | undefined) {
  const where = `ScrapeCredentials.${source}`;
  const name = nameOf(where, secret);
  checkObject(where, 'options', options);
  const { allowPlainHttp }: AppCredentialsOptions = options ?? {};
  checkBoolean(where, 'allowPlainHttp', allowPlainHttp);
  const namespace = (secret as { metadata?: ApiObjectMetadata }).metadata?.namespace;
  /** Refers to a key of the Secret. An error about the key names `option`. */
  const valueAt = (option: string, key: string): StoredValue => {
    return { store: 'Secret', name, key: checkName(where, option, key, DATA_KEY) };
  };
  return { where, valueAt, spec: { source, namespace, allowPlainHttp } };
}

function checkTokenUrl(where: string, url: string, allowPlainHttp?: boolean): void {
  if (typeof url !== 'string' || !/^https?:\/\/\S+$/i.test(url) || !URL.canParse(url)) {
    throw misuse(where, `tokenUrl ${show(url)} is not valid; use a URL that starts with https://`);
  }
  if (allowPlainHttp || /^https/i.test(url)) return;
  throw misuse(where, "the client's secret would travel to tokenUrl over plain HTTP; use https, or set allowPlainHttp");
}
