import { mkdirSync } from 'node:fs';
import { run } from './processes';

const ip = (...commands) => run('ip', ['-batch', '-'], { input: commands.join('\n') });

/** Test files run side by side, and making a directory is atomic. */
function claimNumber() {
  for (let number = 1; ; number++) {
    if (mkdirSync(`${process.env.E2E_DIR}/${number}`, { recursive: true })) return number;
  }
}

/** A bridge, with an address for the control plane, a range for cluster IPs, and a network namespace for each pod. */
export function createNetwork(fixedRange = undefined) {
  if (!process.env.E2E_DIR) throw new Error('these tests change the network; run them with npm run test:e2e');
  const number = claimNumber();
  const bridge = `br${number}`;
  const address = `10.${number}.0.1`;
  const serviceRange = fixedRange ?? `10.${number}.128.0/17`;
  // Without a hardware address of its own, a bridge changes it as ports join, and pods lose the API server.
  ip(
    `link add ${bridge} address 02:00:00:00:00:01 type bridge`,
    `address add ${address}/24 dev ${bridge}`,
    `link set ${bridge} up`,
    `route add local ${serviceRange} dev lo`,
  );
  let lastHost = 1;

  function addPod() {
    const name = `pod${number}-${++lastHost}`;
    const podIp = `10.${number}.0.${lastHost}`;
    ip(
      `netns add ${name}`,
      `link add ${name} type veth peer eth0 netns ${name}`,
      `link set ${name} master ${bridge} up`,
    );
    run('ip', ['-netns', name, '-batch', '-'], {
      input: `address add ${podIp}/24 dev eth0\nlink set eth0 up\nlink set lo up\nroute add default via ${address}`,
    });
    return { name, podIp };
  }

  return { dir: `${process.env.E2E_DIR}/${number}`, address, serviceRange, addPod };
}
