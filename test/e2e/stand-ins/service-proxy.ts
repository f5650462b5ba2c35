import { once } from 'node:events';
import { connect, createServer, isIP } from 'node:net';
import { pipeline } from 'node:stream';

/** Each Service, with the `subsets` of its Endpoints. */
export async function servicesOf(api) {
  const [services, endpoints] = await Promise.all([api.list('services'), api.list('endpoints')]);
  const key = ({ metadata }) => `${metadata.namespace}/${metadata.name}`;
  const subsets = new Map(endpoints.map((one) => [key(one), one.subsets]));
  return services.map((service) => ({ ...service, subsets: subsets.get(key(service)) ?? [] }));
}

function backendOf(subsets, portName) {
  for (const { addresses, ports = [] } of subsets) {
    const found = ports.find(({ name }) => name === portName);
    if (addresses && found) return { host: addresses[0].ip, port: found.port };
  }
}

/** Stands in for kube-proxy: passes each connection to a port of a cluster IP on to the Service's first ready pod. */
export class ServiceProxy {
  servers = [];

  async sync(services) {
    this.stop();
    for (const { spec, subsets } of services.filter(({ spec }) => isIP(spec.clusterIP))) {
      for (const { name, port } of spec.ports.filter(({ protocol }) => protocol === 'TCP')) {
        const backend = backendOf(subsets, name);
        if (!backend) continue;
        // Either end learns of a broken connection from its own socket.
        const server = createServer((client) => pipeline(client, connect(backend), client, () => {}));
        this.servers.push(server);
        await once(server.listen(port, spec.clusterIP), 'listening');
      }
    }
  }

  stop() {
    for (const server of this.servers.splice(0)) server.close();
  }
}
