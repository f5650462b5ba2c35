import { descriptorShape } from '../../collectors/preset';
import type { CollectorProfile } from '../../collectors/profile';
import { PRESETS, profileOf } from '../../collectors/stacks/catalogue';
import { own } from '../../util/collections';
import type { Shape } from '../../util/shape';
import { tryParseJson } from '../../yaml/span';

/** Reads `preset`, `preset:key=value,map.key=value`, or the JSON of one collector or a list of them. */
export function parseCollectorFlag(text: string): CollectorProfile[] {
  const given = /^\s*[[{]/.test(text) ? tryParseJson(text) : [parsePairs(text)];
  if (!given) throw new Error('the value is not valid JSON; write it as {"preset":"alloy","namespace":"monitoring"}');
  return given.flat().map(profileOf);
}

function parsePairs(text: string): Record<string, unknown> {
  const [preset, pairs = ''] = cut(text, ':');
  const descriptor = new Map<string, unknown>();
  for (const pair of pairs.split(',').filter(Boolean)) {
    const [name, value] = cut(pair.trim(), '=');
    if (value === undefined) throw new Error(`"${pair}" has no value; write key=value`);
    setOption(descriptor, name, value);
  }
  const { required = [] } = PRESETS.find(({ name }) => name === preset) ?? {};
  const missing = required.filter((key) => !descriptor.has(key));
  if (missing.length) {
    const form = `${preset}:${required.map((key) => `${key}=VALUE`).join(',')}`;
    throw new Error(`no ${missing.join(' or ')} is given; write "${form}" with the values that it was installed with`);
  }
  return { ...Object.fromEntries(descriptor), preset };
}

/** An option that is a map or a list gains an entry from each pair that names it. */
function setOption(descriptor: Map<string, unknown>, name: string, value: string): void {
  const [field, key] = cut(name, '.');
  const shape = own<Shape>(descriptorShape, field);
  const earlier = descriptor.get(field);
  if (typeof shape === 'object' && '*' in shape) {
    if (!key) throw new Error(`${field} is a map; write ${field}.KEY=VALUE for each label`);
    descriptor.set(field, { ...(earlier as object), [key]: value });
  } else if (Array.isArray(shape) && key === undefined) {
    descriptor.set(field, [...((earlier as string[]) ?? []), value]);
  } else {
    descriptor.set(name, shape === 'boolean' ? (own({ true: true, false: false }, value) ?? value) : value);
  }
}

function cut(text: string, separator: string): [before: string, after?: string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}
