// Rewrites the generated tables of docs/rules.md. The prose between them is edited in place.
// usage: tsx scripts/rules-page.ts
import { readFileSync, writeFileSync } from 'node:fs';
import { HOPS } from '../src/check/report/report';
import { CATALOGUE } from '../src/check/rules';
import { PROGRAMS, SIGNATURES } from '../src/programs/catalogue';
import type { Program } from '../src/programs/program';

export const PAGE = 'docs/rules.md';

const code = (text: string) => `\`${text}\``;
const flags = (names: readonly (string | undefined)[], joint = ', ') =>
  names.flatMap((name) => (name ? code(`--${name}`) : [])).join(joint);

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function rules(): string {
  const sections = [...HOPS, null].map((hop) => {
    const own = CATALOGUE.filter((rule) => rule.hop === hop).sort((a, b) => (a.id < b.id ? -1 : 1));
    const rows = own.map(({ id, summary }) => [`<a id="${id}"></a>${code(id)}`, summary]);
    return `### ${hop ? `At ${code(hop)}` : 'Warnings of no hop'}\n\n${table(['Rule', 'Raised when'], rows)}`;
  });
  return sections.join('\n\n');
}

function spellings(): string {
  const rows = SIGNATURES.flatMap(({ program, allFlags, anyFlag = [] }) =>
    allFlags ? [[code(program.name), flags(allFlags), flags(anyFlag)]] : [],
  );
  return table(['Dialect', 'Has all of', 'And one of'], rows);
}

function dialects(): string {
  const row = ({ name, flags: { address, host, port, config }, defaultAddress, modes, parser }: Program) => [
    code(name),
    flags([address, host, port, config]),
    defaultAddress ? code(defaultAddress) : '',
    modes.map(code).join(', '),
    parser ? { go: "Go's flag", pflag: 'pflag' }[parser] : '',
  ];
  const head = ['Dialect', 'Address from', 'Default address', 'Modes, default first', 'Parser'];
  return table(head, PROGRAMS.map(row));
}

/** The page, with what lies between `<!-- name -->` and `<!-- /name -->` made afresh. */
export function regenerate(page: string): string {
  return Object.entries({ rules, spellings, dialects }).reduce((text, [name, make]) => {
    const region = new RegExp(`<!-- ${name} -->[^]*<!-- /${name} -->`);
    if (!region.test(text)) throw new Error(`${PAGE} has no <!-- ${name} --> and <!-- /${name} -->; put them back`);
    return text.replace(region, () => `<!-- ${name} -->\n\n${make()}\n\n<!-- /${name} -->`);
  }, page);
}

if (process.argv[1]?.endsWith('rules-page.ts')) writeFileSync(PAGE, regenerate(readFileSync(PAGE, 'utf8')));
