import type { Container } from './core-shapes';

/** The containers of a pod that keep running. A native sidecar is an init container that does. */
export function runningContainers<C extends Container>(spec: { containers?: C[]; initContainers?: C[] }): C[] {
  const { containers = [], initContainers } = spec;
  const sidecars = initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always');
  return sidecars?.length ? [...containers, ...sidecars] : containers;
}

export function declares({ ports }: Container, port: number): boolean {
  return !!ports?.some(({ containerPort }) => containerPort === port);
}
