import { DATA_KEY } from '../../kube/names';
import { checkName } from '../props/checks';
import { type NamedObject, nameOf } from '../tls/metrics-tls';

/** @internal */
export interface TokenSecret {
  readonly name: string;
  readonly key: string;
  /** Known for a dedicated token. */
  readonly namespace?: string;
}

/** The bearer token that a scrape sends. */
export class ScrapeCredentials {
  /** The collector's own token, from its file. Only a ServiceMonitor can, and only where file access is allowed. */
  static collectorToken(): ScrapeCredentials {
    return new ScrapeCredentials();
  }

  /** A token from a Secret in the monitor's namespace. */
  static fromSecret(secret: NamedObject, key = 'token'): ScrapeCredentials {
    const where = 'ScrapeCredentials.fromSecret';
    return new ScrapeCredentials({ name: nameOf(where, secret), key: checkName(where, 'key', key, DATA_KEY) });
  }

  /** @internal */
  static _dedicated(secret: TokenSecret): ScrapeCredentials {
    return new ScrapeCredentials(secret);
  }

  /** Keeps any other value from passing for this type. */
  declare protected readonly nominal: never;

  /**
   * Absent for the collector's own token.
   *
   * @internal
   */
  readonly _secret?: TokenSecret;

  private constructor(secret?: TokenSecret) {
    this._secret = secret;
  }
}
