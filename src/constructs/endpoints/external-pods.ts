/** Endpoints on pods that someone else deploys. */

import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { DNS_LABEL, DNS_SUBDOMAIN } from '../../kube/names';
import { checkName } from '../props/checks';
import type { EndpointSettings } from './endpoint-settings';
import { type EndpointPods, ServedEndpoint } from './served-endpoint';

type ExternalPods = Pick<EndpointPods, 'name' | 'namespace' | 'podLabels' | 'policedPorts'>;

/** `given` is what the user said of the port. With a number and no name, it is referred to by number. */
export function externalEndpoint(
  scope: Construct,
  settings: EndpointSettings,
  { name, namespace, podLabels, policedPorts }: ExternalPods,
  given: { readonly port?: number; readonly portName?: string },
): ServedEndpoint {
  return new ServedEndpoint(scope, settings, {
    name,
    namespace,
    podLabels,
    labelOf: (key) => podLabels[key],
    isExternal: true,
    targetPort: given.port !== undefined && given.portName === undefined ? settings.port : settings.portName,
    isPortUnknown: given.port === undefined,
    policedPorts,
  });
}

/** The name and namespace of something that is known by its labels. The name is the stem of derived names. */
export function externalIdentity(
  where: Construct,
  labels: Record<string, string>,
  { name, namespace = Chart.of(where).namespace }: { readonly name?: string; readonly namespace?: string },
): { name: string; namespace?: string } {
  if (namespace !== undefined) checkName(where, 'namespace', namespace, DNS_LABEL);
  if (name !== undefined) return { name: checkName(where, 'name', name, DNS_SUBDOMAIN), namespace };
  const keys = Object.keys(labels).sort();
  return { name: labels['app.kubernetes.io/name'] || keys.map((key) => labels[key]).join('-'), namespace };
}
