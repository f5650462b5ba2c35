import { request } from '../cluster/http';

/**
 * Requests a URL such as `https://name.namespace.svc/path`. It stands in for cluster DNS and kube-proxy, by following
 * the Service's port to a pod. A certificate is still verified against the URL's host.
 */
export async function callService(api, url, options = {}) {
  const { protocol, hostname, port, pathname } = new URL(url);
  const [, name, namespace] = /^([^.]+)\.([^.]+)\.svc(\.cluster\.local)?$/.exec(hostname);
  const number = Number(port || (protocol === 'https:' ? 443 : 80));
  const exposed = (await api.get('services', namespace, name)).spec.ports.find((one) => one.port === number);
  if (!exposed) throw new Error(`Service ${name} has no port ${number}`);
  const [{ addresses, ports }] = (await api.get('endpoints', namespace, name)).subsets;
  const target = `${addresses[0].ip}:${ports.find((one) => one.name === exposed.name).port}`;
  return request(`${protocol}//${target}${pathname}`, { servername: hostname, ...options });
}

/** The status that a Service's first port gives a token at /metrics. The certificate is not the subject here. */
export async function statusFor(api, namespace, name, token) {
  const [{ port }] = (await api.get('services', namespace, name)).spec.ports;
  const options = { rejectUnauthorized: false, headers: { authorization: `Bearer ${token}` } };
  return (await callService(api, `https://${name}.${namespace}.svc:${port}/metrics`, options)).status;
}
