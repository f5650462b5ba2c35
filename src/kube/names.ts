/** The names that the API server allows, and how we derive names that it allows. */

import { createHash } from 'node:crypto';

/** A kind of name that the API server checks, and the words that tell a user what it allows. */
export interface NameRule {
  readonly allows: string;
  test(name: unknown): boolean;
}

function nameRule(max: number, pattern: RegExp, characters: string): NameRule & { maxLength: number } {
  return {
    maxLength: max,
    allows: `at most ${max} ${characters}`,
    test: (name) => typeof name === 'string' && name.length <= max && pattern.test(name),
  };
}

const LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';
const LOWER = "lower-case letters, digits and inner '-'";

export const DNS_LABEL = nameRule(63, new RegExp(`^${LABEL}$`), LOWER);
export const SERVICE_NAME = nameRule(63, new RegExp(`^(?=[a-z])${LABEL}$`), `${LOWER}, starting with a letter`);
export const DNS_SUBDOMAIN = nameRule(253, new RegExp(`^${LABEL}(?:\\.${LABEL})*$`), `${LOWER} or '.'`);
export const PORT_NAME = nameRule(15, /^(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*$/, `${LOWER}, with at least one letter`);
export const RBAC_NAME = nameRule(253, /^(?!\.\.?$)[^/%]+$/, "characters other than '/' and '%'");
export const DATA_KEY = nameRule(253, /^[-.\w]+$/, "letters, digits, '-', '_' and '.'");
export const LABEL_VALUE = nameRule(
  63,
  /^(?:[a-z0-9](?:[-.\w]*[a-z0-9])?)?$/i,
  "letters, digits and inner '-', '_' or '.'",
);
export const LABEL_KEY: NameRule = {
  allows: `${LABEL_VALUE.allows}, after an optional DNS prefix and '/'`,
  test(key) {
    const [name, prefix, extra] = String(key).split('/').reverse();
    return (
      !!name && LABEL_VALUE.test(name) && (prefix === undefined || DNS_SUBDOMAIN.test(prefix)) && extra === undefined
    );
  },
};

/** The operator stores rules under the ConfigMap key `<namespace>-<name>-<uid>.yaml`, of at most 253 characters. */
export const MAX_RULE_NAMESPACE_AND_NAME = 210;

export function isPort(port: unknown): port is number {
  return Number.isInteger(port) && (port as number) >= 1 && (port as number) <= 65535;
}

/** A Kubernetes label key as Prometheus spells it. */
export function sanitizeLabelName(key: string): string {
  return key.replace(/\W/g, '_');
}

/** How reports name an object. */
export function objectId(kind: string, namespace: string, name: string): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** Returns `stem + suffix` if the rule allows that. Otherwise it cuts the stem, and adds a hash to keep it unique. */
export function deriveName(stem: string, suffix: string, nameRule: NameRule = DNS_SUBDOMAIN): string {
  if (nameRule.test(stem + suffix)) return stem + suffix;
  const tail = `-${digest(stem).slice(0, 8)}${suffix}`;
  const head = stem.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return (/^[a-z]/.test(head) ? head : `x${head}`).slice(0, 63 - tail.length).replace(/-$/, '') + tail;
}
