/** Endpoints on pods that someone else deploys. */

import type { Construct } from 'constructs';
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

/** The stem of derived names, for something that is known by its labels. */
export function nameFromLabels(labels: Record<string, string>): string {
  const keys = Object.keys(labels).sort();
  return labels['app.kubernetes.io/name'] || keys.map((key) => labels[key]).join('-');
}
