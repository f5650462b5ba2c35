// Rewrites the generated tables of the manual. The prose between them is edited in place.
// usage: tsx scripts/manual-tables.ts
import { readFileSync, writeFileSync } from 'node:fs';
import type { Preset } from '../src/collectors/preset';
import type { CollectorRights } from '../src/collectors/profile';
import { PRESETS, profileOf } from '../src/collectors/stacks/catalogue';
import { Collector } from '../src/collectors/stacks/collector';
import { kindsReadBy, SCRAPE_KINDS } from '../src/kinds/catalogue';
import { requirementsOf, showRequirements } from '../src/kube/selector';
import type { Dialect } from '../src/programs/dialect';
import { allPrograms, DIALECTS } from '../src/programs/known/catalogue';
import type { Given, Program } from '../src/programs/program';

const code = (text: string) => `\`${text}\``;
const flags = (names: readonly (string | undefined)[]) =>
  names.flatMap((name) => (name ? code(`--${name}`) : [])).join(', ');

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function dialects(): string {
  const row = ({ name, flags: { address, host, port, config }, defaultAddress, modes }: Dialect) => [
    code(name),
    flags([address, host, port, config]),
    defaultAddress ? code(defaultAddress) : '',
    modes.map(code).join(', '),
  ];
  const head = ['Dialect', 'Flags for the address', 'Default address', 'Modes, with the default first'];
  return table(head, DIALECTS.map(row));
}

const NOTHING_GIVEN: Given = {
  value: () => undefined,
  values: () => [],
  find: () => undefined,
  hasFile: () => false,
  isBefore: () => false,
  files: [],
  keys: [],
  words: [],
  probes: [],
};

function programs(): string {
  const item = ({ images: [image] = [], servers }: Program) => {
    const all = typeof servers === 'function' ? servers(NOTHING_GIVEN) : servers;
    const ports = all.flatMap(({ defaultAddress }) => defaultAddress?.split(':').at(-1) ?? []);
    return image ? `${code(image)}${ports.length ? ` (${ports.join(', ')})` : ''}` : [];
  };
  return `${allPrograms()
    .filter(({ dialect }) => !dialect)
    .flatMap(item)
    .join(', ')}.`;
}

const TARGETS = { pods: 'Pods', services: 'Services', addresses: 'Addresses', probes: 'Targets for a prober' };

function kinds(): string {
  const rows = SCRAPE_KINDS.map(({ kind, group, via, id, storedIn, isClusterScoped }) =>
    storedIn === 'target'
      ? [id, '', TARGETS[via], `The annotated ${via === 'pods' ? 'workload' : 'Service'}`]
      : [kind, code(group), TARGETS[via], code(`${id}/${isClusterScoped ? '' : '<namespace>/'}<name>`)],
  );
  return table(['Kind', 'API group', 'Targets', 'Name in a report'], rows);
}

function presets(): string {
  const factories = Object.getOwnPropertyNames(Collector);
  const rows = PRESETS.map(({ name, required = [], optional = [] }) => {
    const factory = factories.find((one) => one.toLowerCase() === name.replaceAll('-', ''));
    return [
      code(name),
      factory ? code(`${factory}()`) : '',
      required.map(code).join(', '),
      optional.map(code).join(', '),
    ];
  });
  return table(['Preset', '`Collector` factory', 'Required options', 'Other options'], rows);
}

const SAMPLE_OPTIONS = { release: 'demo', name: 'demo', namespace: 'obs', serviceAccountName: 'agent' };

function installations(): string {
  const row = ({ name, required = [] }: Preset) => {
    const options = Object.entries(SAMPLE_OPTIONS).filter(([key]) => required.some((one) => one === key));
    const profile = profileOf({ preset: name, ...Object.fromEntries(options) });
    const { account, reads, rights, settings } = profile;
    const [selection] = Object.values(reads);
    const selected = [selection?.objects, selection?.namespaces].map(requirementsOf);
    return [
      code(name),
      code(`${account.namespace}/${account.name}`),
      ...selected.map((requirements) => (requirements.length ? code(showRequirements(requirements)) : 'All')),
      discovery(rights),
      settings.deniesFiles || !kindsReadBy(profile, 'services')[0]?.namesFiles ? 'No' : 'Yes',
    ];
  };
  const head = [
    'Preset',
    'ServiceAccount',
    'Selects monitors',
    'In namespaces',
    'May list pods in',
    'Can send its own token',
  ];
  return table(head, PRESETS.map(row));
}

function discovery({ discovers, lacksEndpoints }: CollectorRights): string {
  const where = discovers === true ? 'Everywhere' : discovers.map(code).join(', ') || 'Nowhere';
  return lacksEndpoints ? `${where}, through EndpointSlices only` : where;
}

export const PAGES = {
  'docs/programs.md': { programs, dialects },
  'docs/collectors.md': { presets, installations, kinds },
};

/** The page's text, with what lies between `<!-- name -->` and `<!-- /name -->` made afresh. */
export function regenerate(page: keyof typeof PAGES, text: string): string {
  return Object.entries(PAGES[page]).reduce((result, [name, make]) => {
    const region = new RegExp(`<!-- ${name} -->[^]*<!-- /${name} -->`);
    if (!region.test(result)) throw new Error(`${page} has no <!-- ${name} --> and <!-- /${name} -->; put them back`);
    return result.replace(region, () => `<!-- ${name} -->\n\n${make()}\n\n<!-- /${name} -->`);
  }, text);
}

if (process.argv[1]?.endsWith('manual-tables.ts')) {
  for (const page of Object.keys(PAGES) as (keyof typeof PAGES)[]) {
    writeFileSync(page, regenerate(page, readFileSync(page, 'utf8')));
  }
}
