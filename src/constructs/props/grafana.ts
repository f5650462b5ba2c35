import { USUAL_SIDECAR } from '../../collectors/profile';
import type { Labels } from '../../kube/core-shapes';
import { DNS_LABEL } from '../../kube/names';
import {
  checkInstance,
  checkLabels,
  checkName,
  checkObject,
  misuse,
  SOME_TEXT,
  show,
  textRule,
  type Where,
} from './checks';
import { checkKeys } from './option-keys';

/** Options for `Grafana.sidecar`. */
export interface GrafanaSidecarOptions {
  /**
   * The namespace that the sidecar watches. In Grafana's own Helm chart, that is the namespace of the release.
   *
   * @default - the sidecar watches every namespace
   */
  readonly namespace?: string;

  /**
   * The key of the label by which the sidecar selects ConfigMaps.
   *
   * @default 'grafana_dashboard'
   */
  readonly label?: string;

  /**
   * The value of that label.
   *
   * @default '1'
   */
  readonly labelValue?: string;

  /**
   * The uid of the Prometheus data source that a dashboard selects when it is opened.
   *
   * @default - Grafana chooses a data source
   */
  readonly datasource?: string;
}

/** Options for `Grafana.operator`. */
export interface GrafanaOperatorOptions {
  /**
   * The namespace of the `Grafana` object. Dashboards go there, unless their metadata names another namespace.
   *
   * A dashboard in another namespace gets `allowCrossNamespaceImport`, so every Grafana with `instanceLabels` loads it.
   */
  readonly namespace: string;

  /** The labels that select the `Grafana` object. The operator refuses a change to them on an applied dashboard. */
  readonly instanceLabels: Record<string, string>;

  /**
   * The title of the folder for the dashboards.
   *
   * @default - the operator makes a folder that is named after the dashboard's namespace
   */
  readonly folder?: string;

  /**
   * The uid of the Prometheus data source that a dashboard selects when it is opened.
   *
   * @default - Grafana chooses a data source
   */
  readonly datasource?: string;
}

/** @internal */
export interface GrafanaSpec {
  /** The one namespace in which it looks for dashboards. */
  readonly namespace?: string;
  /** The labels that a ConfigMap needs. */
  readonly labels?: Labels;
  /** Set if it takes a GrafanaDashboard, and no ConfigMap. */
  readonly operator?: { readonly instanceLabels: Labels; readonly folder?: string };
  readonly datasource?: string;
}

export const UID = textRule("a uid of at most 40 letters, digits, '-' and '_'", /^[-\w]{1,40}$/);

/**
 * Says how a Grafana finds its dashboards.
 *
 * Use it if your stack comes with no Grafana that loads dashboards from the cluster, or if you changed where its
 * Grafana looks.
 */
export class Grafana {
  /** A Grafana with a sidecar that loads labelled ConfigMaps, as in Grafana's Helm chart. */
  static sidecar(options: GrafanaSidecarOptions = {}): Grafana {
    const where = 'Grafana.sidecar';
    checkObject(where, 'options', options);
    checkKeys(where, options, ['namespace', 'label', 'labelValue', 'datasource']);
    const { namespace, label = USUAL_SIDECAR.label, labelValue = USUAL_SIDECAR.value, datasource } = options ?? {};
    return new Grafana(where, { namespace, labels: { [label]: labelValue }, datasource });
  }

  /** A Grafana that the Grafana operator runs, and that loads GrafanaDashboard objects. */
  static operator(options: GrafanaOperatorOptions): Grafana {
    const where = 'Grafana.operator';
    checkKeys(where, options, ['namespace', 'instanceLabels', 'folder', 'datasource']);
    const { namespace, instanceLabels, folder, datasource } = options ?? {};
    checkName(where, 'namespace', namespace, DNS_LABEL);
    if (!instanceLabels)
      throw misuse(where, `instanceLabels is ${show(instanceLabels)}; pass the labels of the Grafana object`);
    checkLabels(where, 'instance label', instanceLabels);
    if (folder !== undefined) checkName(where, 'folder', folder, SOME_TEXT);
    return new Grafana(where, { namespace, operator: { instanceLabels: { ...instanceLabels }, folder }, datasource });
  }

  /** @internal */
  readonly _spec: GrafanaSpec;

  private constructor(where: string, spec: GrafanaSpec) {
    if (spec.namespace !== undefined) checkName(where, 'namespace', spec.namespace, DNS_LABEL);
    if (spec.datasource !== undefined) checkName(where, 'datasource', spec.datasource, UID);
    checkLabels(where, 'label', spec.labels);
    this._spec = spec;
  }
}

export function checkGrafana(where: Where, grafana: Grafana | undefined): void {
  if (grafana != null) checkInstance(where, 'grafana', grafana, Grafana, "Grafana.sidecar({ namespace: 'grafana' })");
}
