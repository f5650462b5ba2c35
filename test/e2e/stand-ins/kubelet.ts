import { readFileSync } from 'node:fs';
import { prepareContainer } from './container';
import { matches } from './selection';

const NODE = 'node';

function isListening({ pid }) {
  // Until it has entered the pod, a process sees the control plane's sockets.
  if (!readFileSync(`/proc/${pid}/net/dev`, 'utf8').includes('eth0')) return false;
  return ['tcp', 'tcp6'].some((table) => / 0+:0000 0A /.test(readFileSync(`/proc/${pid}/net/${table}`, 'utf8')));
}

const started = () => ({ ready: true, restartCount: 0, state: { running: { startedAt: new Date() } } });
const crashed = ({ name }) => ({
  ready: false,
  restartCount: 5,
  state: { waiting: { reason: 'CrashLoopBackOff', message: `back-off 2m40s restarting failed container=${name}` } },
  lastState: { terminated: { reason: 'Error', exitCode: 1 } },
});

/** A pod whose containers crash stays in the phase Running, and keeps its address. */
function statusOf({ spec }, podIp, stateOf) {
  const containerStatuses = spec.containers.map((one) => ({ name: one.name, image: one.image, ...stateOf(one) }));
  const isReady = containerStatuses.every(({ ready }) => ready);
  const conditions = [{ type: 'Ready', status: isReady ? 'True' : 'False' }];
  return { status: { phase: 'Running', podIP: podIp, podIPs: [{ ip: podIp }], conditions, containerStatuses } };
}

/** Stands in for the scheduler and the kubelet: runs each pod's containers as processes, at an address of its own. */
export class Kubelet {
  pods = new Map();

  constructor(api, network) {
    this.api = api;
    this.network = network;
  }

  register() {
    return this.api.create('nodes', {
      metadata: { name: NODE },
      status: { conditions: [{ type: 'Ready', status: 'True' }] },
    });
  }

  /** Takes every pod a step further, then throws the reason why one cannot start yet, if any. */
  async sync() {
    const pods = await this.api.list('pods');
    const live = new Set(pods.filter((pod) => !pod.metadata.deletionTimestamp).map((pod) => pod.metadata.uid));
    for (const uid of this.pods.keys()) if (!live.has(uid)) await this.remove(uid);
    const steps = pods.map((pod) => (live.has(pod.metadata.uid) ? this.advance(pod) : this.api.delete('pods', pod)));
    const errors = (await Promise.allSettled(steps)).flatMap(({ reason }) => reason ?? []);
    if (errors.length) throw errors.find((error) => error.isFinal) ?? errors[0];
  }

  async advance(pod) {
    const { name, namespace, uid } = pod.metadata;
    if (!pod.spec.nodeName)
      await this.api.create('pods/binding', { metadata: { name, namespace }, target: { name: NODE } });
    if (!this.pods.has(uid)) this.pods.set(uid, { netns: this.network.addPod(), containers: [] });
    const running = this.pods.get(uid);
    if (running.crashed) return;
    const { podIp } = running.netns;

    if (!running.containers.length) {
      const placed = { ...pod, spec: { ...pod.spec, nodeName: NODE }, status: { podIP: podIp } };
      const sidecars = pod.spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
      const prepared = [...sidecars, ...pod.spec.containers].map((one) =>
        prepareContainer(this.api, this.network, placed, one),
      );
      running.containers = (await Promise.all(prepared)).map((startIn) => startIn(running.netns.name));
    }
    for (const container of running.containers) container.assertRunning();
    if (pod.status.phase === 'Running' || !running.containers.every(isListening)) return;
    await this.api.patch('pods/status', pod, statusOf(pod, podIp, started));
  }

  /** Ends a pod's containers for good. A pod that replaces it runs. */
  async crash(pod) {
    const running = this.pods.get(pod.metadata.uid);
    running.crashed = pod;
    await Promise.all(running.containers.map((container) => container.stop()));
    await this.api.patch('pods/status', pod, statusOf(pod, running.netns.podIp, crashed));
  }

  /** Whether `crash` has ended a pod of this workload. */
  hasCrashed({ metadata, spec }) {
    const isOwn = (pod) => pod?.metadata.namespace === metadata.namespace && matches(spec.selector, pod);
    return [...this.pods.values()].some((running) => isOwn(running.crashed));
  }

  log(pod) {
    return this.pods
      .get(pod.metadata.uid)
      .containers.map((container) => container.log())
      .join('');
  }

  async remove(uid) {
    await Promise.all(this.pods.get(uid).containers.map((container) => container.stop()));
    this.pods.delete(uid);
  }

  stop() {
    return Promise.all([...this.pods.keys()].map((uid) => this.remove(uid)));
  }
}
