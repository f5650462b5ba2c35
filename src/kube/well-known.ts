/** Names and paths that Kubernetes, OpenShift or common use give a meaning. */

export const OPENSHIFT = {
  servingCert: 'service.beta.openshift.io/serving-cert-secret-name',
  originatingService: 'service.beta.openshift.io/originating-service-name',
  injectCaBundle: 'service.beta.openshift.io/inject-cabundle',
  caKey: 'service-ca.crt',
} as const;

/** OpenShift still reads the alpha form of each of its annotations. */
export const alphaFormOf = (annotation: string) => annotation.replace('.beta.', '.alpha.');

/** The label that ties an EndpointSlice to its Service. */
export const SERVICE_NAME = 'kubernetes.io/service-name';

/** The annotation that names a pod's main container. */
export const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';

/** The label that Kubernetes gives every namespace, with its name. */
export const NAMESPACE_NAME = 'kubernetes.io/metadata.name';

/** The label with the Pod Security level that a namespace enforces. */
export const ENFORCED_LEVEL = 'pod-security.kubernetes.io/enforce';

/** The API group of roles and their bindings. */
export const RBAC = 'rbac.authorization.k8s.io';

export const TOKEN_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';
export const TOKEN_FILE = `${TOKEN_DIR}/token`;
export const TOKEN_SECRET = {
  type: 'kubernetes.io/service-account-token',
  account: 'kubernetes.io/service-account.name',
};

/** Matches the name of a port or Service that may be there for metrics. */
export const NAMES_METRICS = /metric|prom|telemetry/;
/** Matches a port name that is clear enough to choose the port by. `promo` and `opentelemetry` do not match. */
export const SAYS_METRICS = /metric|\b(prom|prometheus|telemetry)\b/;

/** Labels that controllers add to pods, and that no template shows. */
export const GENERATED_POD_LABEL =
  /^((rollouts-)?pod-template-(hash|generation)|controller-revision-hash|statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index)$/;

/** The annotation by which a Service or pod conventionally asks to be scraped. */
export const SCRAPE_ANNOTATION = 'prometheus.io/scrape';
