import { deriveName, SERVICE_NAME } from '../../kube/names';

/** The name of the metrics Service for an endpoint whose derived names start with `stem`. */
export function defaultServiceName(stem: string): string {
  return deriveName(stem, '-metrics', SERVICE_NAME);
}
