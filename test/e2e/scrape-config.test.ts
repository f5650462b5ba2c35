import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { encode } from './cluster/api';
import { ROOT, readObjects, shared, yamlFiles } from './cluster/files';
import { scrapeConfig } from './stand-ins/scrape-config';

const cases = shared('cases') ?? `${ROOT}/test/cases`;
const outcomes = JSON.parse(readFileSync(`${cases}/expected.json`, 'utf8')).files;

/** The objects as the operator saw them: with tokens and certificates issued, and without what the API server refused. */
function stored(file) {
  const refused = outcomes[file].filter(({ observed }) => observed?.includes('strict decoding error'));
  return readObjects(`${cases}/${file}`).flatMap((object) => {
    const { kind, metadata, spec, type } = object;
    if (refused.some(({ monitor }) => monitor === `${kind}/${metadata.namespace}/${metadata.name}`)) return [];
    if (type === 'kubernetes.io/service-account-token') return { ...object, data: encode({ token: 'TOKEN' }) };
    if (kind !== 'Certificate') return object;
    const data = encode({ 'ca.crt': 'CA', 'tls.crt': 'CERT', 'tls.key': 'KEY' });
    return { kind: 'Secret', metadata: { ...metadata, name: spec.secretName }, data };
  });
}

test.each(yamlFiles(`${cases}/scrape-configs`))(
  'the stand-in operator writes what the real one wrote for %s',
  (file) => {
    const objects = stored(file);
    const recorded = load(readFileSync(`${cases}/scrape-configs/${file}`, 'utf8'));
    const prometheus = objects.find(({ kind }) => kind === 'Prometheus');
    expect(scrapeConfig(prometheus, objects).jobs).toEqual(recorded.scrape_configs);
  },
);
