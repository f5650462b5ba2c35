import { afterAll, beforeAll } from 'vitest';
import { certManager } from '../stand-ins/cert-manager';
import { ClusterDns } from '../stand-ins/cluster-dns';
import { Kubelet } from '../stand-ins/kubelet';
import { operate } from '../stand-ins/operator';
import { serviceCa } from '../stand-ins/service-ca';
import { ServiceProxy, servicesOf } from '../stand-ins/service-proxy';
import { operateVmAgents } from '../stand-ins/vm-operator';
import { idOf } from './api';
import { startControlPlane } from './control-plane';
import { installCrds } from './crds';
import { createNetwork } from './network';
import { start } from './processes';
import { prometheusClient } from './prometheus';
import { until } from './until';

function isRolledOut({ kind, metadata, spec, status }) {
  const counts =
    kind === 'DaemonSet'
      ? [status.desiredNumberScheduled, status.updatedNumberScheduled, status.numberReady]
      : [spec.replicas, status.replicas, status.updatedReplicas, status.readyReplicas];
  return status.observedGeneration === metadata.generation && new Set(counts.map((count) => count ?? 0)).size === 1;
}

class Cluster {
  kinds = new Set();
  /** The ids of collectors that run as plain workloads. */
  unoperated = [];
  machines = [];
  dns = new ClusterDns();
  proxy = new ServiceProxy();

  constructor({ withVendors = false, withAudit = false, serviceRange = undefined }) {
    this.serviceRange = serviceRange;
    this.withVendors = withVendors;
    this.withAudit = withAudit;
  }

  async start() {
    const network = createNetwork(this.serviceRange);
    this.network = network;
    await this.dns.start(network.address);
    this.controlPlane = await startControlPlane(network, { withAudit: this.withAudit });
    this.api = this.controlPlane.api;
    this.kubectl = this.controlPlane.kubectl;
    this.kubelet = new Kubelet(this.api, network);
    this.issuers = [certManager(this.api), serviceCa(this.api)];
    await installCrds(this.api, this.withVendors);
    await this.kubelet.register();
    this.controlPlane.startControllers();
  }

  async stop() {
    this.dns.stop();
    this.proxy.stop();
    await Promise.all(this.machines.map((machine) => machine.stop()));
    await this.kubelet?.stop();
    await this.controlPlane?.stop();
  }

  /** Runs a program on a machine that is outside the cluster, and that pods find by this name. */
  addMachine(host, command) {
    const { name, podIp } = this.network.addPod();
    this.dns.machines.set(host, [podIp]);
    this.machines.push(start(host, `${this.network.dir}/${name}.log`, ['ip', 'netns', 'exec', name, ...command]));
  }

  /** Applies objects as a user would, with strict validation. */
  apply(objects, ...flags) {
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects });
    return this.kubectl(['apply', '--validate=strict', '--filename=-', ...flags], list);
  }

  /** Also deletes what an earlier release of that name had, and this one lacks. */
  release(name, objects) {
    for (const { apiVersion, kind } of objects) this.kinds.add(`${apiVersion.replace(/^v1$/, 'core/v1')}/${kind}`);
    const labelled = objects.map(({ metadata, ...rest }) => ({
      ...rest,
      metadata: { ...metadata, labels: { ...metadata.labels, 'e2e/release': name } },
    }));
    const allowlist = [...this.kinds].map((kind) => `--prune-allowlist=${kind}`);
    return this.apply(labelled, '--prune', `--selector=e2e/release=${name}`, ...allowlist);
  }

  /** Runs the stand-ins until every workload, and then every Prometheus, is running what was last applied. */
  async settle() {
    await this.rollOut();
    await this.routeServices();
    this.settledAt = new Date();
    this.configs = {
      ...(await operate(this.api)),
      ...(this.withVendors && (await operateVmAgents(this.api))),
      ...Object.fromEntries(this.unoperated.map((id) => [id, { rejected: {} }])),
    };
    await this.rollOut();
  }

  async routeServices() {
    const services = await servicesOf(this.api);
    this.dns.sync(services);
    await this.proxy.sync(services);
  }

  rollOut() {
    return until(async () => {
      this.controlPlane.assertRunning();
      for (const sync of this.issuers) await sync();
      await this.kubelet.sync();
      const workloads = await this.api.list('deployments', 'statefulsets', 'daemonsets');
      const waiting = [
        ...workloads.filter((one) => !isRolledOut(one) && !this.kubelet.hasCrashed(one)),
        ...(await this.api.list('pods')).filter(({ metadata }) => metadata.deletionTimestamp),
        ...(await this.api.list('secrets')).filter(({ type, data }) => type.endsWith('account-token') && !data?.token),
      ];
      if (waiting.length) throw new Error(`still waiting for ${waiting.map(idOf).join(', ')}`);
    });
  }

  prometheus(id) {
    return prometheusClient(this, id);
  }
}

/** A cluster that lives as long as the calling test file. */
export function useCluster(options = {}) {
  const cluster = new Cluster(options);
  beforeAll(() => cluster.start());
  afterAll(() => cluster.stop());
  return cluster;
}
