/** A small app whose one scrape is down for a loopback bind, which is safe to mend. */
export const LOOPBACK = '--metrics-bind-address=127.0.0.1:8080';
export const OPEN = '--metrics-bind-address=:8080';

export const WORKLOAD = `apiVersion: apps/v1
kind: Deployment
metadata: {name: app, namespace: web}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      containers:
      - name: main
        image: example/c:1
        args:
        - ${LOOPBACK}
        - --metrics-secure=false
        ports: [{name: metrics, containerPort: 8080}]
`;

export const MONITOR = `apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: app, namespace: web}
spec:
  selector: {matchLabels: {app: app}}
  podMetricsEndpoints: [{port: metrics}]
`;

export const APP = `${WORKLOAD}---\n${MONITOR}`;
export const COLLECTOR = ['--collector', 'rancher'];

export const mended = (text: string) => text.replaceAll(LOOPBACK, OPEN);

/** The documents as the items of a block sequence. */
export const asItems = (...documents: string[]) =>
  documents.map((text) => `- ${text.trimEnd().replaceAll('\n', '\n  ')}\n`).join('');

export const asList = (...documents: string[]) => `apiVersion: v1\nkind: List\nitems:\n${asItems(...documents)}`;

/** `WORKLOAD` with more lines in its container, after the arguments. */
export const withContainerLines = (...lines: string[]) =>
  WORKLOAD.replace('        ports:', () => `${lines.map((line) => `        ${line}\n`).join('')}        ports:`);

/** A Pod that takes its container from the anchor that `anchored` sets. */
export const ALIASING_POD =
  'apiVersion: v1\nkind: Pod\nmetadata: {name: p, namespace: web}\nspec:\n  containers: [*c]\n';
export const anchored = (workload: string) => workload.replace('- name: main', '- &c\n        name: main');
