import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('auth', {
  'collector-file-missing':
    "The monitor names a token or TLS file that is not mounted in the collector's pod. A missing TLS file is reported at the `tls` hop.",
  'no-credentials':
    'The server requires a bearer token, a password or a client certificate, and the scrape sends none.',
  'secret-masked':
    "The collector gets a placeholder in place of the credential, because OpenTelemetry's target allocator hides the values of Secrets unless it has mTLS.",
  'review-forbidden':
    "The controller's ServiceAccount may not create TokenReviews or SubjectAccessReviews, so the controller refuses every scrape.",
  'token-unusable':
    "A projected volume replaces the controller's ServiceAccount token, and the controller cannot call the API server with it. The token is for another audience, or the volume lacks the token or the cluster's CA.",
  'credentials-refused':
    "In a live cluster, the target refuses the scrape's credentials, and the objects do not show why.",
  'reader-forbidden': 'RBAC does not allow the ServiceAccount whose token the scrape sends to `get` the metrics path.',
});
