/** An endpoint that is known by its address and not by its pods: listed addresses, or a prober. */

import type { Construct } from 'constructs';
import { isHostName, isIpAddress, joinHostPort, splitHostPort } from '../../kube/address';
import { isPort } from '../../kube/names';
import { unique } from '../../util/collections';
import { withoutCredentials } from '../../util/masking';
import { checkList, checkPort, misuse, show } from '../props/checks';
import { type ServingOptions, servingSettings } from './endpoint-options';
import { type ListedTargets, podsNamedBy } from './endpoint-pods';
import { externalEndpoint, type ServedEndpoint } from './served-endpoint';

/** Splits an address with or without a port, and throws on anything more, such as a URL. */
export function parseAddress(where: Construct, what: string, address: unknown): { host: string; port?: number } {
  const text = typeof address === 'string' ? address : '';
  const { host, port } = splitHostPort(text) ?? { host: text.replace(/^\[(.*)\]$/, '$1'), port: undefined };
  const isHost = host.includes(':') ? text.startsWith('[') && isIpAddress(host) : isHostName(host);
  if (isHost && port === undefined) return { host };
  if (isHost && /^\d+$/.test(`${port}`) && isPort(Number(port))) return { host, port: Number(port) };
  const fix = text.includes('/')
    ? 'give only the host and port, and set secure and path for the rest'
    : 'use a host and port, such as nas.lan:9100 or [fd00::1]:9100';
  throw misuse(where, `${what} ${withoutCredentials(show(address))} is not valid; ${fix}`);
}

/** The endpoint of `addresses`. `namespace` is the one that the user gave the object which lists them. */
export function endpointAt(where: Construct, addresses: string[], options: ServingOptions, namespace?: string) {
  const { port, portName, containerName } = options;
  checkList(where, 'addresses', addresses, 'strings');
  if (!addresses.length) throw misuse(where, 'addresses is empty; pass at least one, such as nas.lan:9100');
  if (portName !== undefined || containerName !== undefined) {
    throw misuse(
      where,
      `${portName === undefined ? 'containerName' : 'portName'} does not apply to addresses; remove it`,
    );
  }
  const parsed = addresses.map((address, i) => parseAddress(where, `addresses[${i}]`, address));
  if (port !== undefined) checkPort(where, 'port', port);
  if (port !== undefined && parsed.every((one) => one.port && one.port !== port)) {
    throw misuse(where, 'port would be ignored, because each address has its own port; remove port');
  }
  const targets = parsed.map((one, i) => (port && !one.port ? joinHostPort(one.host, port) : `${addresses[i]}`));
  const seemsSecure = parsed.every((one) => (one.port ?? port) === 443);
  const listed = { targetGroups: [{ targets: unique(targets) }] };
  const whyUnknown = 'only a real scrape can show what these addresses serve';
  return listedEndpoint(where, listed, options, { seemsSecure, namespace, whyUnknown });
}

export function listedEndpoint(
  where: Construct,
  targets: Omit<ListedTargets, 'isUnverified'>,
  { path, secure, auth, tls }: ServingOptions,
  { seemsSecure, namespace, whyUnknown }: { seemsSecure: boolean; namespace?: string; whyUnknown?: string },
): ServedEndpoint {
  const settings = servingSettings(where, { path, secure: secure ?? (seemsSecure || !!tls || undefined), auth, tls });
  const listed = { ...targets, isUnverified: !!tls && !tls._spec };
  return externalEndpoint(where, settings, { ...podsNamedBy(where, {}, { namespace }), listed, whyUnknown }, {});
}
