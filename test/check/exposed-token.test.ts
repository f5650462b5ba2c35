import { TOKEN_FILE } from '../../src/kube/well-known';
import { all, certificate, endpoint, meta, plain, spec, tokenSecret, verified, without } from './support/changes';
import { testRule } from './support/test-rule';

const looksIn = (namespaceSelector) => spec('monitor', { namespaceSelector });
const central = all(meta('monitor', { namespace: 'monitoring' }), looksIn({ matchNames: ['shop'] }));
const withToken = (bearerTokenFile = TOKEN_FILE) => endpoint({ bearerTokenFile });
const inPart = (s) => Object.assign(s.options, { complete: false });

testRule('token-exposed', {
  warns: {
    'plain HTTP': [plain, withToken()],
    'another spelling of the file': [plain, withToken(TOKEN_FILE.replace('/var', ''))],
    'pods that are deployed apart': [plain, withToken(), inPart, without('workload', 'service')],
    'a scheme that relabeling sets': [
      plain,
      withToken(),
      endpoint({ scheme: 'https', relabelings: [{ targetLabel: '__scheme__', replacement: 'http' }] }),
    ],
    "the token of the collector's default scrape class": [
      plain,
      spec('prometheus', {
        scrapeClasses: [{ name: 'a', default: true, authorization: { credentialsFile: TOKEN_FILE } }],
      }),
    ],
    'an unverified server in another namespace': central,
    'unverified servers in any namespace': looksIn({ any: true }),
  },
  up: {
    "an unverified server in the monitor's namespace": looksIn({ matchNames: ['shop'] }),
    'a verified server in any namespace': [certificate('serving'), verified, looksIn({ any: true })],
    'a dedicated token': [tokenSecret, looksIn({ any: true })],
    'no token': [plain, central],
  },
});
