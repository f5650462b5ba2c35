import { createSocket } from 'node:dgram';
import { once } from 'node:events';

const DOMAIN = 'cluster.local';
const [TYPE_A, NO_SUCH_NAME, HEADER_BYTES] = [1, 3, 12];

/** What the kubelet writes for a pod. The program's own resolver then decides what a short name means. */
export const resolvConf = (server, namespace) =>
  `nameserver ${server}\nsearch ${namespace}.svc.${DOMAIN} svc.${DOMAIN} ${DOMAIN}\noptions ndots:5\n`;

function questionOf(query) {
  const parts = [];
  let at = HEADER_BYTES;
  for (; query[at]; at += query[at] + 1) parts.push(query.toString('latin1', at + 1, at + 1 + query[at]));
  return { name: parts.join('.').toLowerCase(), type: query.readUInt16BE(at + 1), end: at + 5 };
}

/** The format is that of RFC 1035, section 4.1. */
function answer(query, lookUp) {
  const { name, type, end } = questionOf(query);
  const found = lookUp(name);
  const addresses = (type === TYPE_A && found) || [];
  const header = [query[0], query[1], 0x85, 0x80 | (found ? 0 : NO_SUCH_NAME), 0, 1, 0, addresses.length, 0, 0, 0, 0];
  const records = addresses.flatMap((ip) => [0xc0, HEADER_BYTES, 0, TYPE_A, 0, 1, 0, 0, 0, 1, 0, 4, ...ip.split('.')]);
  return Buffer.from([...header, ...query.subarray(HEADER_BYTES, end), ...records.map(Number)]);
}

/** Stands in for cluster DNS. It knows each Service's full name and the machines that a test adds, and forwards nothing. */
export class ClusterDns {
  socket = createSocket('udp4');
  services = new Map();
  machines = new Map();

  async start(address) {
    const lookUp = (name) => this.services.get(name) ?? this.machines.get(name);
    this.socket.on('message', (query, from) => this.socket.send(answer(query, lookUp), from.port, from.address));
    await once(this.socket.bind(53, address), 'listening');
  }

  sync(services) {
    this.services.clear();
    for (const { metadata, spec, subsets } of services) {
      const pods = subsets.flatMap(({ addresses = [] }) => addresses.map(({ ip }) => ip));
      const addresses = spec.clusterIP === 'None' ? pods : [spec.clusterIP].filter(Boolean);
      if (addresses.length) this.services.set(`${metadata.name}.${metadata.namespace}.svc.${DOMAIN}`, addresses);
    }
  }

  stop() {
    this.socket.close();
  }
}
