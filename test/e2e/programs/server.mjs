import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';

export const keyPair = (certFile, keyFile) => ({ cert: readFileSync(certFile), key: readFileSync(keyFile) });

/** Signs a pair in memory, and with `directory`, writes it there as an API server does. */
export function selfSigned(directory) {
  const command = 'req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost';
  const rest = '-addext subjectAltName=DNS:localhost,IP:127.0.0.1 -keyout - -out -';
  const pem = execFileSync('openssl', `${command} ${rest}`.split(' '), { stdio: 'pipe' });
  if (directory) {
    mkdirSync(directory, { recursive: true });
    writeFileSync(`${directory}/apiserver.crt`, pem);
  }
  return { cert: pem, key: pem };
}

/** controller-runtime says nothing when a file is missing. */
export function keyPairOrSelfSigned(certFile, keyFile) {
  return existsSync(certFile) && existsSync(keyFile) ? keyPair(certFile, keyFile) : selfSigned();
}

/** Go answers 400 to plain HTTP on a TLS port, where Node would hang up. */
function tlsServer(tls, handle) {
  const secure = https.createServer(tls, handle);
  const plain = http.createServer((_, response) => response.writeHead(400).end());
  return net.createServer((socket) => {
    socket.on('error', () => socket.destroy());
    socket.once('readable', () => {
      const first = socket.read();
      if (!first) return;
      socket.unshift(first);
      (first[0] === 0x16 ? secure : plain).emit('connection', socket);
    });
  });
}

/** Listens on Go's `host:port`, where `0` is off. `page` gives the text at a path, or undefined. */
export function serve({ address, tls, auth, page }) {
  if (address === '0') return;
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  if (!port) throw new Error(`cannot listen on ${address}`);
  async function handle({ url, headers }, response) {
    const [path] = url.split('?');
    const text = await page(path);
    const status = text === undefined ? 404 : ((await auth?.(headers.authorization, path)) ?? 200);
    const type = text?.startsWith('<') ? 'text/html' : 'text/plain';
    response.writeHead(status, { 'content-type': type }).end(status === 200 ? text : '');
  }
  (tls ? tlsServer(tls, handle) : http.createServer(handle)).listen(Number(port), host || undefined);
}
