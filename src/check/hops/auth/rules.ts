import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('auth', {
  'collector-file-missing':
    "The monitor names a token or TLS file that the collector's pod does not have. A TLS file fails the `tls` hop.",
  'no-credentials': 'The server needs a bearer token, a password or a client certificate, and the scrape sends none.',
  'secret-masked':
    "A Secret's value reaches the collector blanked, as from a target allocator with no mTLS. A client's key fails the `tls` hop.",
  'review-forbidden': 'The controller may not create token reviews or access reviews, so it refuses every scrape.',
  'token-unusable':
    "The volume that the controller projects in place of its token is for another audience, or lacks the token or the cluster's CA.",
  'credentials-refused': "In a live cluster, the target refuses the scrape's credentials, and no object shows why.",
  'reader-forbidden': "The token's owner may not `get` the metrics path.",
});
