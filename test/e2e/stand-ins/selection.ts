export function matches({ matchLabels = {}, matchExpressions = [] }, { metadata: { labels = {} } }) {
  const holds = ({ key, operator, values }) =>
    ({
      In: values?.includes(labels[key]),
      NotIn: !values?.includes(labels[key]),
      Exists: key in labels,
      DoesNotExist: !(key in labels),
    })[operator];
  return Object.entries(matchLabels).every(([key, value]) => labels[key] === value) && matchExpressions.every(holds);
}

/** The objects of a kind that a Prometheus picks up, by its `<field>Selector` and `<field>NamespaceSelector`. */
export function selectedBy({ metadata, spec }, kind, field, objects) {
  const [selector, namespaceSelector] = [spec[`${field}Selector`], spec[`${field}NamespaceSelector`]];
  const namespaces = namespaceSelector
    ? objects.filter((o) => o.kind === 'Namespace' && matches(namespaceSelector, o)).map((o) => o.metadata.name)
    : [metadata.namespace];
  return objects.filter(
    (o) => o.kind === kind && selector && namespaces.includes(o.metadata.namespace) && matches(selector, o),
  );
}
