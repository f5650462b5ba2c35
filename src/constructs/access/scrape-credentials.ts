import type { ApiObjectMetadata } from 'cdk8s';
import type { ISecret } from 'cdk8s-plus-28';
import { DATA_KEY } from '../../kube/names';
import type { ClientTls, Credentials, StoredValue } from '../../prometheus/job';
import { type NamedObject, nameOf } from '../endpoints/metrics-tls';
import { checkBoolean, checkList, checkName, checkObject, misuse, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';

/** Options for an app's own password or token. */
export interface AppCredentialsOptions {
  /**
   * Whether they may travel over plain HTTP, where whoever sees the traffic can read them.
   *
   * @default false
   */
  readonly allowPlainHttp?: boolean;
}

/** Options for `ScrapeCredentials.basicAuth`. */
export interface BasicAuthOptions extends AppCredentialsOptions {
  /**
   * The key that holds the user's name.
   *
   * @default 'username'
   */
  readonly usernameKey?: string;

  /**
   * The key that holds the password.
   *
   * @default 'password'
   */
  readonly passwordKey?: string;

  /**
   * The user's name itself, for Google's collector, which cannot read it from the Secret.
   *
   * @default - none, so that collector cannot be used
   */
  readonly username?: string;
}

/** Options for `ScrapeCredentials.oauth2`. */
export interface OAuth2Options extends AppCredentialsOptions {
  /** Where the collector gets a token. */
  readonly tokenUrl: string;

  /**
   * The key that holds the client's id.
   *
   * @default 'client-id'
   */
  readonly clientIdKey?: string;

  /**
   * The key that holds the client's secret.
   *
   * @default 'client-secret'
   */
  readonly clientSecretKey?: string;

  /**
   * The client's id itself, for Google's collector, which cannot read it from the Secret.
   *
   * @default - none, so that collector cannot be used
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
   * The key that holds the certificate.
   *
   * @default 'tls.crt'
   */
  readonly certificateKey?: string;

  /**
   * The key that holds the private key.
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

/** How a scrape shows who it is. A Secret must be in the monitor's namespace. */
export class ScrapeCredentials {
  /** The collector's own token, from its file. Only a ServiceMonitor can, and only where file access is allowed. */
  static collectorToken(): ScrapeCredentials {
    return new ScrapeCredentials({ source: 'collectorToken' });
  }

  /** A bearer token from a Secret. */
  static fromSecret(
    secret: ISecret | NamedObject,
    key = 'token',
    options: AppCredentialsOptions = {},
  ): ScrapeCredentials {
    const { where, valueAt, spec } = secretFor('fromSecret', secret, options);
    checkKeys(where, options, ['allowPlainHttp']);
    return new ScrapeCredentials({ ...spec, header: { type: 'token', source: valueAt('key', key) } });
  }

  /** A user's name and password from a Secret. */
  static basicAuth(secret: ISecret | NamedObject, options: BasicAuthOptions = {}): ScrapeCredentials {
    const { where, valueAt, spec } = secretFor('basicAuth', secret, options);
    checkKeys(where, options, ['usernameKey', 'passwordKey', 'username', 'allowPlainHttp']);
    const username = valueAt('usernameKey', options?.usernameKey ?? 'username');
    const password = valueAt('passwordKey', options?.passwordKey ?? 'password');
    const header = { type: 'basic', username, nameAsText: options?.username, password } as const;
    return new ScrapeCredentials({ ...spec, header });
  }

  /** A token that the collector gets with an OAuth2 client's id and secret, from a Secret. */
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

  /** A TLS client certificate and its key, from a Secret. */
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

  /** Keeps any other value from passing for this type. */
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
