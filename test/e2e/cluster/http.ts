import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';

export async function request(url, { body = undefined, ...options } = {}) {
  const client = url.startsWith('https:') ? https : http;
  const sent = client.request(url, { agent: false, signal: AbortSignal.timeout(30_000), ...options }).end(body);
  try {
    const [response] = await once(sent, 'response');
    return { status: response.statusCode, body: await text(response) };
  } catch (error) {
    // kubectl blocks this process, which then has not seen that the API server closed an idle connection.
    if (sent.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(error.code)) return request(url, { body, ...options });
    throw error;
  }
}
