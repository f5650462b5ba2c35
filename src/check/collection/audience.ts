import { type CollectorProfile, collectorId, operatorPodLabels, profileOf } from '../../collectors/presets';
import type { LabelSelector } from '../../kube/core-shapes';
import { ANNOTATIONS } from '../../kube/own-keys';
import type { Account } from '../../kube/rbac';
import { selects } from '../../kube/selector';
import type { MonitorKind } from '../../prometheus/operator/shapes';
import { cached, own } from '../../util/collections';
import { both, type Maybe, sameNamespace } from '../../util/maybe';
import type { Cluster } from '../model/cluster';
import type { Entry } from '../model/entry';
import type { BodyOf } from '../model/kinds';
import type { Monitor } from '../model/monitors';
import { place } from '../model/place';
import { rules } from '../rules';

export interface CollectorView extends CollectorProfile {
  readonly id: string;
  readonly account: Account;
  /** Its Prometheus object. Without one, all that we know comes from a preset. */
  readonly entry?: Entry;
  /** For a preset that describes no Prometheus of the input: one that it seems to be meant for. */
  readonly lookalike?: CollectorView;
}

/** How the known collectors stand to one monitor. */
export interface Audience {
  /** Those that select it or may, and those that its annotation says should. */
  readonly collectors: readonly CollectorView[];
  /** With none of those: the others. */
  readonly bystanders: readonly CollectorView[];
  /** Whether the user named the collectors, so that none elsewhere is meant. */
  readonly isClosed: boolean;
}

export class Collectors {
  private readonly objects: CollectorView[];
  private readonly general: CollectorView[];
  /** By namespace, so that a Prometheus for each tenant does not make every monitor meet them all. */
  private readonly watching: Record<MonitorKind, Map<string, CollectorView[]>> = {
    ServiceMonitor: new Map(),
    PodMonitor: new Map(),
  };
  private readonly byAnnotation = new Map<string, CollectorView[][] | Error>();
  private readonly byProfile = new Map<string, CollectorView[]>();

  constructor(
    private readonly cluster: Cluster,
    private readonly given: readonly CollectorProfile[],
  ) {
    this.objects = cluster.all('Prometheus', 'PrometheusAgent').map(fromObject);
    const all = [...this.objects, ...given.flatMap((profile) => this.views(profile))];
    this.general = [...new Map(all.map((view) => [view.id, view])).values()];
  }

  audienceOf(monitor: Monitor): Audience {
    const maySelect = (view: CollectorView) => this.selects(view, monitor) !== false;
    const watching = cached(this.watching[monitor.kind], monitor.entry.namespace, () =>
      this.general.filter((view) => this.watchesNamespace(view, monitor) !== false),
    );
    const collectors = watching.filter(maySelect);
    for (const views of this.declaredOn(monitor.entry)) {
      for (const view of views.some(maySelect) ? views.filter(maySelect) : views.slice(0, 1)) {
        const known = collectors.findIndex(({ id }) => id === view.id);
        collectors[known < 0 ? collectors.length : known] = view;
      }
    }
    return { collectors, bystanders: this.general, isClosed: this.given.length > 0 };
  }

  selects(view: CollectorView, monitor: Monitor): Maybe {
    const { selector } = selectorsOf(view, monitor);
    return !!selector && both(selects(selector, monitor.entry), this.watchesNamespace(view, monitor));
  }

  selectsRule(view: CollectorView, rule: Entry): Maybe {
    const { ruleSelector, ruleNamespaceSelector } = view.spec;
    if (!ruleSelector || view.kind !== 'Prometheus') return false;
    return both(selects(ruleSelector, rule), this.looksIn(view, ruleNamespaceSelector, rule.namespace));
  }

  watchesNamespace(view: CollectorView, monitor: Monitor): Maybe {
    return this.looksIn(view, selectorsOf(view, monitor).namespaces, monitor.entry.namespace);
  }

  /** With no selector for namespaces, a collector looks in its own. */
  private looksIn(view: CollectorView, namespaces: LabelSelector | undefined, namespace: string): Maybe {
    return namespaces
      ? selects(namespaces, this.cluster.namespaceLabels(namespace))
      : sameNamespace(view.namespace, namespace);
  }

  private declaredOn(entry: Entry): CollectorView[][] {
    const key = ANNOTATIONS.collectors;
    const annotation = own(entry.annotations, key);
    if (annotation === undefined) return [];
    const result = cached(this.byAnnotation, annotation, () => {
      try {
        const listed = JSON.parse(annotation);
        if (Array.isArray(listed)) return listed.map((descriptor) => this.views(profileOf(descriptor)));
      } catch (error) {
        if (!(error instanceof SyntaxError)) return error as Error;
      }
      return new Error('it is not a JSON list');
    });
    if (Array.isArray(result)) return result;
    const problem = rules.invalidAnnotation({ key, text: result.message });
    this.cluster.warnings.push({ problem, at: place(entry, 'metadata', 'annotations', key) });
    return [];
  }

  /** The Prometheus objects that a preset describes, which know their settings better, or else the preset. */
  private views(profile: CollectorProfile): CollectorView[] {
    return cached(this.byProfile, JSON.stringify(profile), () => {
      const id = collectorId(profile);
      const account = { namespace: profile.namespace, name: profile.spec.serviceAccountName ?? 'default' };
      const named = this.objects.filter((view) => view.id === id);
      const objects = named.length
        ? named
        : this.objects.filter((view) => view.namespace === account.namespace && view.account.name === account.name);
      if (!objects.length) {
        return [{ ...profile, id, account, lookalike: this.objects.find((view) => resembles(profile, view)) }];
      }
      const { discovers, lacksEndpoints, reads, listsNodes, serviceCaFiles } = profile;
      return objects.map((view) => ({
        ...view,
        serviceCaFiles,
        ...(this.cluster.isComplete ? {} : { discovers, lacksEndpoints, reads, listsNodes }),
      }));
    });
  }
}

/** Whether a Prometheus of the input seems to be the preset's stack, under another release or in another namespace. */
function resembles({ kind, namespace, name, monitorLabels, isCustom }: CollectorProfile, view: CollectorView): boolean {
  if (isCustom || kind !== view.kind) return false;
  const selectsRelease = !!monitorLabels.release && !!view.spec.serviceMonitorSelector?.matchLabels?.release;
  return selectsRelease || view.name === name || view.namespace === namespace;
}

export function selectorsOf({ spec }: CollectorView, { kind }: Pick<Monitor, 'kind'>) {
  return kind === 'ServiceMonitor'
    ? {
        field: 'serviceMonitor',
        selector: spec.serviceMonitorSelector,
        namespaces: spec.serviceMonitorNamespaceSelector,
      }
    : { field: 'podMonitor', selector: spec.podMonitorSelector, namespaces: spec.podMonitorNamespaceSelector };
}

function fromObject(entry: Entry<BodyOf<'Prometheus'>>): CollectorView {
  const { id, kind, namespace, name } = entry;
  const spec = entry.body.spec ?? {};
  return {
    id,
    kind,
    namespace,
    name,
    entry,
    spec,
    account: { namespace, name: spec.serviceAccountName || 'default' },
    podLabels: operatedPodLabels(entry),
    monitorLabels: {},
    ruleLabels: {},
    discovers: [],
    reads: [],
    hasFixedClasses: true,
  };
}

/** The labels of the pods that the operator makes from a Prometheus, Alertmanager or ThanosRuler. */
export function operatedPodLabels({ kind, name, body }: Entry<BodyOf<'Alertmanager'>>) {
  return { ...body.spec?.podMetadata?.labels, ...operatorPodLabels(kind, name) };
}
