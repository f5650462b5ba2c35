/** Hosts, ports and DNS names, as Go programs read them. */

/** Splits `host:port` as Go's net package does; undefined where Go fails. */
export function splitHostPort(address: string): { host: string; port: string } | undefined {
  const match = /^(?:\[([^[\]]*)\]|([^:[\]]*)):([^:[\]]*)$/.exec(address);
  return match ? { host: match[1] ?? match[2] ?? '', port: match[3] ?? '' } : undefined;
}

export function joinHostPort(host: string, port: number | string): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

export function isIpAddress(host: string): boolean {
  return /^\d{1,3}(\.\d{1,3}){3}$/.test(host) || /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(host);
}

/** Whether a resolver accepts the text as a name. That rule is looser than Kubernetes' rules for names. */
export function isHostName(host: string): boolean {
  return /^\w[\w-]{0,62}(\.\w[\w-]{0,62})*\.?$/.test(host);
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost\.?|ip6-localhost|(?:::ffff:)?127(?:\.\d{1,3}){3}|[0:]*:0{0,3}1)$/i.test(host);
}

export function isEveryInterface(host: string): boolean {
  return host === '' || host === '0.0.0.0' || (/^[0:]+$/.test(host) && host.includes(':'));
}

/** Whether a certificate's DNS name covers a host. A wildcard matches exactly one leftmost label. */
export function dnsNameCovers(name: string, host: string): boolean {
  const [pattern, subject] = [name, host].map((text) => text.toLowerCase().replace(/\.$/, ''));
  return pattern === subject || pattern === subject?.replace(/^[^.]+/, '*');
}

export function isTcp({ protocol }: { protocol?: string }): boolean {
  return (protocol || 'TCP') === 'TCP';
}
