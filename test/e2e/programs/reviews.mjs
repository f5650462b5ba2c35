import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The API server that a kubeconfig names, or else the pod's own. Throws, as client-go does, when there is neither. */
export function apiServer(kubeconfig) {
  if (!kubeconfig) {
    const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
    const [ca, token] = ['ca.crt', 'token'].map((name) => readFileSync(`${ACCOUNT}/${name}`, 'utf8'));
    return { url: `https://${host}:${port}`, ca, token };
  }
  const { clusters, users } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  const { server, 'certificate-authority-data': ca } = clusters[0].cluster;
  return { url: server, ca: atob(ca), token: users[0].user.token };
}

async function review({ url, ca, token }, path, spec) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const sent = request(`${url}/apis/${path}`, { method: 'POST', ca, headers }).end(JSON.stringify({ spec }));
  const [response] = await once(sent, 'response');
  const { status, message } = await json(response);
  if (response.statusCode !== 201) throw new Error(message);
  return status;
}

/** Reviews a request's token, then its owner's right to the path. Servers differ on the status for a bad token. */
export const tokenAuth = (server, badTokenStatus) => async (authorization, path) => {
  const [, token] = /^Bearer (.+)$/i.exec(authorization ?? '') ?? [];
  if (!token) return 401;
  const identity = await review(server, 'authentication.k8s.io/v1/tokenreviews', { token }).catch(console.error);
  if (!identity?.authenticated) return badTokenStatus;
  const { username: user, groups } = identity.user;
  const spec = { user, groups, nonResourceAttributes: { verb: 'get', path } };
  const access = await review(server, 'authorization.k8s.io/v1/subjectaccessreviews', spec).catch(console.error);
  if (!access) return 500;
  return access.allowed ? 200 : 403;
};
