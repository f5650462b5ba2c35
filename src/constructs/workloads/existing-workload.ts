/** Reads a workload that someone else wrote, and what the app has around it so far. */

import type { IConstruct } from 'constructs';
import { isLoopback } from '../../kube/address';
import { type Metadata, workload as workloadShape } from '../../kube/core-shapes';
import { DNS_LABEL } from '../../kube/names';
import { type ContainerReading, readWorkloadAlone } from '../../pods/container-readings';
import { switchDoubt } from '../../pods/guesses';
import type { Listener } from '../../pods/listener';
import { listenersOf } from '../../pods/servers';
import { append, lazy, memoized } from '../../util/collections';
import { showPath } from '../../util/path';
import { conform } from '../../util/shape';
import type { AppObject } from '../objects/app-object';
import type { ContainerJson, PodJson, WorkloadJson } from '../objects/rendered-shapes';
import { hasRouteSoFar } from '../objects/service-routes';
import { searchSoFar } from '../objects/whole-app';
import { checkName, misuse } from '../props/checks';

const searchConfigMaps = searchSoFar<AppObject[]>('ConfigMap', (index, one) => append(index, one.name, one));

export class ExistingWorkload {
  readonly json: WorkloadJson;
  readonly pod: PodJson;

  /** With `isValidated`, the workload is read as the API server reads it: nulls are left out, and a wrong type throws. */
  constructor(
    private readonly where: IConstruct,
    readonly object: AppObject,
    isValidated = false,
  ) {
    const json = object.read<WorkloadJson>(where);
    const { template, workloadRef } = json.spec ?? {};
    if (!Array.isArray(template?.spec?.containers) || !template.spec.containers.length) {
      const fix = workloadRef
        ? `pass the Deployment ${workloadRef.name} that it refers to`
        : 'add its containers before you make this construct';
      throw misuse(where, `${object.title} has no containers; ${fix}`);
    }
    const [defect] = isValidated ? conform(json, workloadShape).defects : [];
    if (defect) throw misuse(where, `${showPath(defect.path)} of ${object.title} ${defect.text}; correct it`);
    this.json = isValidated ? JSON.parse(JSON.stringify(json, withoutNulls)) : json;
    this.pod = this.json.spec.template.spec;
  }

  /** The workload's own namespace, or else the one that the user says it will be applied to. */
  namespaceOr(given: string | undefined): string | undefined {
    const own = this.json.metadata.namespace || undefined;
    if (given !== undefined) checkName(this.where, 'namespace', given, DNS_LABEL);
    if (!own || !given || own === given) return own ?? given;
    throw misuse(this.where, `namespace is ${given}, but ${this.object.title} is in ${own}; remove namespace`);
  }

  /** A Service selects by equality alone, so each expression of the selector becomes the value that the pods have. */
  podsIn(namespace: string | undefined) {
    const { selector, template } = this.json.spec;
    const labels = template.metadata?.labels ?? {};
    if (!Object.keys(labels).length) {
      throw misuse(
        this.where,
        `the pods of ${this.json.metadata.name} have no labels; add a label to the pod template`,
      );
    }
    const keys = [
      ...Object.keys(selector?.matchLabels ?? {}),
      ...(selector?.matchExpressions ?? []).map((one) => one.key),
    ];
    const selected = Object.entries(labels).filter(([key]) => keys.includes(key));
    const podLabels = selected.length ? Object.fromEntries(selected) : labels;
    return { workload: this.object, namespace, podLabels, labelOf: (key: string) => labels[key] };
  }

  /** What the workload's containers do about metrics. */
  private readonly readings = lazy(() => readWorkloadAlone(this.json, (name) => this.configMapNamed(name)));

  private configMapNamed(name: string): object | undefined {
    const read = memoized((configMap: AppObject) => configMap.tryRead<{ metadata: Metadata }>());
    return searchConfigMaps(this.object, (index) => {
      const rendered = index.get(name)?.map(read);
      return rendered?.find((one) => one?.metadata.namespace === this.json.metadata.namespace);
    });
  }

  readingOf({ name }: ContainerJson): ContainerReading | undefined {
    return this.readings().find(({ process }) => process.name === name);
  }

  /** The metrics servers that a scrape can reach, with each program's main server first. A mere hint does not count. */
  servers(): Listener[] {
    return listenersOf(this.readings()).filter(({ certainty, host }) => certainty !== 'hint' && !isLoopback(host));
  }

  /** Whether a setting of the container, such as `METRICS_ENABLED=false`, seems to turn its metrics off. */
  seemsSwitchedOff(container: ContainerJson): boolean {
    const reading = this.readingOf(container);
    return !!reading && !!switchDoubt(reading.process, reading.allSettings());
  }

  /** Whether a Service leads to a port of the pods by its number. */
  hasServiceTo(port: number): boolean {
    return hasRouteSoFar(this.object, this.json.spec.template.metadata?.labels ?? {}, port);
  }
}

function withoutNulls(_key: string, value: unknown): unknown {
  return Array.isArray(value) ? value.filter((item) => item != null) : (value ?? undefined);
}
