import { Api } from './api';
import { auditFlags, PEOPLE } from './audit';
import { issue, newKey } from './pki';
import { run, start, write } from './processes';
import { until } from './until';

const CONTROLLERS = [
  ...['endpoints', 'endpointslice', 'serviceaccount', 'serviceaccount-token', 'root-ca-certificate-publisher'],
  ...['clusterrole-aggregation', 'deployment', 'replicaset', 'statefulset', 'daemonset', 'garbage-collector'],
];

export function kubeconfig(server, ca, user) {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'e2e', cluster: { server, 'certificate-authority-data': btoa(ca) } }],
    users: [{ name: 'e2e', user }],
    contexts: [{ name: 'e2e', context: { cluster: 'e2e', user: 'e2e' } }],
    'current-context': 'e2e',
  });
}

const loginOf = ({ cert, key }) => ({ 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) });

/** Real etcd and kube-apiserver, and on request kube-controller-manager. */
export async function startControlPlane({ dir, address, serviceRange }, { withAudit = false } = {}) {
  const url = `https://${address}:6443`;
  const ca = issue({ subject: '/CN=kubernetes', isCa: true });
  const serving = issue({ subject: '/CN=kube-apiserver', names: [`IP:${address}`], issuer: ca });
  const admin = issue({ subject: '/O=system:masters/CN=admin', issuer: ca });
  const caFile = write(`${dir}/ca.crt`, ca.cert);
  const signingKey = write(`${dir}/accounts.key`, newKey());
  const config = write(`${dir}/kubeconfig`, kubeconfig(url, ca.cert, loginOf(admin)));

  const daemons = [];
  const launch = (name, flags) => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    // Collecting garbage less often saves the API server a good part of its time.
    daemons.push(start(name, `${dir}/${name}.log`, ['env', 'GOGC=400', name, ...args]));
  };
  const assertRunning = () => {
    for (const daemon of daemons) daemon.assertRunning();
  };

  const etcd = `http://${address}:2379`;
  launch('etcd', {
    'data-dir': `${dir}/etcd`,
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': `http://${address}:2380`,
    'heartbeat-interval': 10,
    'election-timeout': 100,
  });
  launch('kube-apiserver', {
    'etcd-servers': etcd,
    'bind-address': address,
    'advertise-address': address,
    'service-cluster-ip-range': serviceRange,
    'tls-cert-file': write(`${dir}/serving.crt`, serving.cert),
    'tls-private-key-file': write(`${dir}/serving.key`, serving.key),
    'client-ca-file': caFile,
    'authorization-mode': 'RBAC',
    'service-account-issuer': url,
    'service-account-key-file': signingKey,
    'service-account-signing-key-file': signingKey,
    'disable-admission-plugins': 'TaintNodesByCondition',
    'watch-cache': false,
    'enable-priority-and-fairness': false,
    ...(withAudit && auditFlags(dir)),
  });
  const api = new Api(url, { ca: ca.cert, ...admin });
  await until(() => {
    assertRunning();
    return api.send('GET', '/readyz');
  });

  return {
    api,
    ca: ca.cert,
    assertRunning,
    kubectl: (args, input) => run('kubectl', args, { input, env: { HOME: dir, KUBECONFIG: config, GOGC: '400' } }),
    /** Writes a kubeconfig for a user, who without `isAdmin` has only the rights that the test binds. */
    kubeconfigOf(name, { isAdmin = false }) {
      const pair = issue({ subject: `${isAdmin ? '/O=system:masters' : ''}/O=${PEOPLE}/CN=${name}`, issuer: ca });
      return write(`${dir}/${name}.kubeconfig`, kubeconfig(url, ca.cert, loginOf(pair)));
    },
    startControllers: () =>
      launch('kube-controller-manager', {
        kubeconfig: config,
        controllers: CONTROLLERS.map((name) => `${name}-controller`),
        'service-account-private-key-file': signingKey,
        'root-ca-file': caFile,
        'leader-elect': false,
        'secure-port': 0,
        'kube-api-qps': 500,
        'kube-api-burst': 500,
      }),
    stop: () => Promise.all(daemons.map((daemon) => daemon.stop())),
  };
}
