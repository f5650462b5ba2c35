const META = '__meta_kubernetes';
export const copy = (from, to) => ({ source_labels: [from], target_label: to });
export const set = (label, value) => ({ target_label: label, replacement: value });
const keep = (label, regex) => ({ action: 'keep', source_labels: [label], regex });
const copyIfSet = (from, to) => ({ ...copy(from, to), regex: '(.+)', replacement: '${1}' });
const sanitize = (key) => key.replace(/\W/g, '_');

const DROP_FINISHED = { action: 'drop', source_labels: [`${META}_pod_phase`], regex: '(Failed|Succeeded)' };
export const SAVE_JOB = copy('job', '__tmp_prometheus_job_name');
export const shardingBy = (label, { spec }) => [
  {
    source_labels: [label, '__tmp_hash'],
    target_label: '__tmp_hash',
    regex: '(.+);',
    replacement: '$1',
    action: 'replace',
  },
  { ...copy('__tmp_hash', '__tmp_hash'), modulus: spec.shards ?? 1, action: 'hashmod' },
  { source_labels: ['__tmp_hash', '__tmp_disable_sharding'], regex: '$(SHARD);|.+;.+', action: 'keep' },
];

function selectorRules(kind, { matchLabels = {}, matchExpressions = [] }) {
  const equalities = Object.keys(matchLabels)
    .sort()
    .map((key) => ({ key, operator: 'In', values: [matchLabels[key]] }));
  return [...equalities, ...matchExpressions].map(({ key, operator, values }) => {
    const action = ['In', 'Exists'].includes(operator) ? 'keep' : 'drop';
    const [value, present] = ['label', 'labelpresent'].map((part) => `${META}_${kind}_${part}_${sanitize(key)}`);
    return operator.endsWith('In')
      ? { action, source_labels: [value, present], regex: `(${values.join('|')});true` }
      : { action, source_labels: [present], regex: 'true' };
  });
}

function containerPortRules(port) {
  if (port === undefined) return [];
  return [keep(`${META}_pod_container_port_${typeof port === 'number' ? 'number' : 'name'}`, port)];
}

const labelCopies = (kind, keys = []) =>
  keys.map((key) => copyIfSet(`${META}_${kind}_label_${sanitize(key)}`, sanitize(key)));

function serviceRules({ spec }, { port, targetPort, filterRunning = true }, role) {
  const prefix = `${META}_${role === 'endpoints' ? 'endpoint' : role}`;
  const addressOf = (kind) => ({
    source_labels: [`${prefix}_address_target_kind`, `${prefix}_address_target_name`],
    separator: ';',
    regex: `${kind};(.*)`,
    replacement: '${1}',
    target_label: kind.toLowerCase(),
  });
  return [
    ...selectorRules('service', spec.selector),
    ...(port ? [keep(`${prefix}_port_name`, port)] : containerPortRules(targetPort)),
    addressOf('Node'),
    addressOf('Pod'),
    copy(`${META}_namespace`, 'namespace'),
    copy(`${META}_service_name`, 'service'),
    copy(`${META}_pod_name`, 'pod'),
    copy(`${META}_pod_container_name`, 'container'),
    ...(filterRunning ? [DROP_FINISHED] : []),
    ...labelCopies('service', spec.targetLabels),
    ...labelCopies('pod', spec.podTargetLabels),
    { ...copy(`${META}_service_name`, 'job'), replacement: '${1}' },
    ...(spec.jobLabel ? [copyIfSet(`${META}_service_label_${sanitize(spec.jobLabel)}`, 'job')] : []),
  ];
}

function podRules({ metadata, spec }, { port, portNumber, targetPort, filterRunning = true }) {
  return [
    ...(filterRunning ? [DROP_FINISHED] : []),
    ...selectorRules('pod', spec.selector),
    ...containerPortRules(port ?? portNumber ?? targetPort),
    copy(`${META}_namespace`, 'namespace'),
    copy(`${META}_pod_container_name`, 'container'),
    copy(`${META}_pod_name`, 'pod'),
    ...labelCopies('pod', spec.podTargetLabels),
    set('job', `${metadata.namespace}/${metadata.name}`),
    ...(spec.jobLabel ? [copyIfSet(`${META}_pod_label_${sanitize(spec.jobLabel)}`, 'job')] : []),
  ];
}

export const userRules = (rules = []) =>
  rules.map(({ sourceLabels, targetLabel, action, ...rest }) => ({
    ...rest,
    source_labels: sourceLabels,
    target_label: targetLabel,
    action: action?.toLowerCase() ?? 'replace',
  }));

/** A monitor's own rules, then the collector's enforced namespace label. */
export function ownRules({ spec }, { metadata }, rules) {
  return [
    ...userRules(rules),
    ...(spec.enforcedNamespaceLabel ? [set(spec.enforcedNamespaceLabel, metadata.namespace)] : []),
  ];
}

/** The relabeling rules that the operator writes for one endpoint. */
export function relabelings(prometheus, monitor, endpoint, role) {
  const portLabel = endpoint.port ?? endpoint.targetPort;
  const metricRules = ownRules(prometheus, monitor, endpoint.metricRelabelings);
  return {
    relabel_configs: [
      SAVE_JOB,
      ...(role === 'pod' ? podRules(monitor, endpoint) : serviceRules(monitor, endpoint, role)),
      ...(portLabel ? [set('endpoint', String(portLabel))] : []),
      ...ownRules(prometheus, monitor, endpoint.relabelings),
      ...shardingBy('__address__', prometheus),
    ],
    metric_relabel_configs: metricRules.length ? metricRules : undefined,
  };
}
