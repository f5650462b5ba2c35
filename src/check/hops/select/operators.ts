/** The Prometheus operators in the input, whose flags can hide a namespace from their collectors. */

import type { Entry } from '../../../cluster/entry';
import { theOnly } from '../../../cluster/remedy';
import { nounOf } from '../../../kinds/catalogue';
import type { Container } from '../../../kube/core-shapes';
import type { Process } from '../../../pods/process';
import { own, unique } from '../../../util/collections';
import { both, every, type Maybe, some } from '../../../util/maybe';
import { isKnown } from '../../../util/placeholder';
import { doubtedInPart, fail, type Outcome, PASS, SETTLE, suspect, unknown } from '../../results/outcome';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import type { KnownCollector } from '../../scrape/collectors';
import { RULES } from './rules';

const OPERATOR_FLAG = /^--?(prometheus-config-reloader|prometheus-instance-namespaces|kubelet-service)(=|$)/;
const OPERATOR_IMAGE = /(^|\/)prometheus-operator([:@]|$)/;
const OPERATOR_VERSION = /prometheus-operator:v?(0\.\d+)\./;
const CONTROLLER_ID = 'operator.prometheus.io/controller-id';

const operatorsOf = perIndex(({ workloads, containers: readings }) =>
  workloads
    .filter(({ containers, isScaledToZero }) => !isScaledToZero && containers.some(isOperator))
    .flatMap((workload) => readings.of(workload).map(({ process }) => process))
    .filter(({ container }) => isOperator(container)),
);

/** Whether an operator runs the collector, and sees this object. With no operator in the input, it passes. */
export function operatorWatches(index: ClusterIndex, collector: KnownCollector, { kind, namespace }: Entry): Outcome {
  const [first] = collector.isOperated ? operatorsOf(index) : [];
  if (!first) return PASS;
  const managers = managersOf(index, collector);
  const [manager] = managers;
  if (!manager) {
    const message = `this operator does not reconcile ${collector.id}, and neither does any other operator in the input`;
    const fix =
      "change the operator's namespace flags, --prometheus-instance-selector or --controller-id to cover that object";
    const problem = RULES['collector-not-managed'](message, fix);
    return collector.entry ? doubtedInPart(index.cluster.isComplete, problem, first.place('args')) : PASS;
  }

  const isWatched = some(managers, (process) => both(manages(process, collector), readsNamespace(process, namespace)));
  if (isWatched) return PASS;
  if (isWatched === undefined) {
    const reason = `whether ${manager.workload.id} reads the ${nounOf(kind)} for ${collector.id} depends on a value that is not in the input`;
    return unknown(reason, namespace ? undefined : SETTLE.namespace);
  }
  const isDenied = flagValues(manager, 'deny-namespaces').length > 0;
  const flag = manager.flag(isDenied ? 'deny-namespaces' : 'namespaces');
  const message = `the operator does not watch namespace ${namespace}, so it never sees the ${nounOf(kind)}s there`;
  const fix = isDenied ? `remove ${namespace} from --deny-namespaces` : `add ${namespace} to --namespaces`;
  const at = flag ? manager.wordPlace(flag.index) : manager.place('args');
  return (manages(manager, collector) ? fail : suspect)(RULES['namespace-not-watched'](message, fix), at);
}

/** The version of the operator that runs a collector, if the image tags in the input agree on one. */
export function operatorVersionOf(index: ClusterIndex, collector: KnownCollector): string | undefined {
  const images = managersOf(index, collector).map(({ container }) => container.image ?? '');
  return theOnly(unique(images.map((image) => OPERATOR_VERSION.exec(image)?.[1])));
}

/** The operators that reconcile a collector, or may. */
function managersOf(index: ClusterIndex, collector: KnownCollector): Process[] {
  return collector.isOperated ? operatorsOf(index).filter((process) => manages(process, collector) !== false) : [];
}

function isOperator({ image = '', command = [], args = [] }: Container): boolean {
  return OPERATOR_IMAGE.test(image) || [command, args].some((words) => words.some((word) => OPERATOR_FLAG.test(word)));
}

/** The values of a flag that takes a list, and adds to it each time that it is given. */
function flagValues({ line }: Process, name: string): string[] {
  return line.flags.flatMap((flag) => (flag.name === name ? (flag.value ?? '').split(',') : []));
}

function hasNamespace(names: readonly string[], namespace: string): Maybe {
  return some(names, (name) => (namespace && isKnown(name) ? name === namespace : undefined));
}

function readsNamespace(process: Process, namespace: string, allowed = flagValues(process, 'namespaces')): Maybe {
  if (process.isScript) return undefined;
  // The empty name means all namespaces.
  if (allowed.some(Boolean)) return allowed.includes('') ? undefined : hasNamespace(allowed, namespace);
  const isDenied = hasNamespace(flagValues(process, 'deny-namespaces'), namespace);
  return isDenied === undefined ? undefined : !isDenied;
}

function manages(process: Process, { account: { namespace }, entry }: KnownCollector): Maybe {
  const instances = flagValues(process, 'prometheus-instance-namespaces');
  const isInScope = readsNamespace(process, namespace, instances.length ? instances : undefined);
  const id = process.flag('controller-id')?.value ?? '';
  const terms = flagValues(process, 'prometheus-instance-selector').filter(Boolean);
  if (!entry) return both(isInScope, id || terms.length ? undefined : true);

  const hasId = isKnown(id) ? id === (own(entry.annotations, CONTROLLER_ID) ?? '') : undefined;
  const isSelected = every(terms, (term) => {
    const [, key, operator, value] = /^\s*([\w./-]+)\s*(!=|==?)\s*([\w.-]*)\s*$/.exec(term) ?? [];
    return key ? (own(entry.labels, key) === value) === (operator !== '!=') : undefined;
  });
  return both(isInScope, both(hasId, isSelected));
}
