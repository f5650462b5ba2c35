/** Recognises encrypted files, and reads their unencrypted parts. */
import type { NotFollowed } from '../../check/results/report';
import { kindOf } from '../../cluster/object-kinds';
import { isRecord } from '../../util/collections';
import { STDIN } from '../../util/file-path';
import { ANYTHING } from '../../util/placeholder';
import type { Source } from '../../yaml/source';
import { adviceToPipe, gapAt, pathArgument } from './gap';

/** A `mark` is any sign of the tool, and `fix` edits no file that has one. */
export const ENCRYPTIONS = [
  { tool: 'SOPS', mark: /^["']?sops["']?\s*:|"sops"\s*:\s*\{|\bENC\[AES256_GCM,/m, command: 'sops decrypt' },
  { tool: 'Ansible Vault', mark: /\$ANSIBLE_VAULT;|\s!vault\s/, command: 'ansible-vault view' },
  { tool: 'eyaml', mark: /\bENC\[(?:PKCS7|GPG),/, command: 'eyaml decrypt --eyaml' },
  { tool: 'ejson', mark: /\bEJ\[\d:/, command: 'ejson decrypt' },
] as const;

const CIPHERTEXT = /\bENC\[(?:AES256_GCM|PKCS7|GPG),|\$ANSIBLE_VAULT;\d|\bEJ\[\d:/;
/** In JSON, a string that starts with ciphertext. Ciphertext later in a string may be just a mention in a script. */
const ENCRYPTED_STRING = new RegExp(`(?<!\\\\)"(?:${CIPHERTEXT.source})`);

/** The header is that of git-crypt's commands.cpp. */
export function gapOfGitCrypt(file: string, bytes: Buffer): NotFollowed | undefined {
  if (bytes.toString('latin1', 0, 10) !== '\0GITCRYPT\0') return undefined;
  return gapAt(file, 'this is encrypted with git-crypt; run "git-crypt unlock", and check again');
}

export function hasCiphertext({ text }: Source): boolean {
  return CIPHERTEXT.test(text);
}

export function gapOfEncrypted(source: Source): NotFollowed | undefined {
  if (!hasCiphertext(source)) return undefined;
  const { tool, command } = ENCRYPTIONS.find(({ mark }) => mark.test(source.text)) ?? ENCRYPTIONS[0];
  const advice = source.file === STDIN ? 'decrypt it first' : adviceToPipe(`${command} ${pathArgument(source.file)}`);
  return gapAt(source.file, `this is encrypted with ${tool}; ${advice}`);
}

/** A Secret or ConfigMap keeps its keys, with unknown values. Any other object with ciphertext in it is left out. */
export function inTheClear(object: unknown): unknown {
  if (!isRecord(object)) return object;
  const { sops, data, stringData, ...rest } = object;
  if (ENCRYPTED_STRING.test(JSON.stringify(kindOf(object) ? rest : [object.apiVersion, object.kind]))) return undefined;
  const isSecret = object.kind === 'Secret';
  // Kustomize encodes the encrypted file that it generates a Secret from.
  const isEncrypted = (value: string) =>
    CIPHERTEXT.test(value) || (isSecret && CIPHERTEXT.test(Buffer.from(value, 'base64').toString()));
  const entries = [data, stringData].flatMap((map) => (isRecord(map) ? Object.entries(map) : []));
  const hidden = entries.filter(([, value]) => typeof value === 'string' && isEncrypted(value));
  if (!hidden.length) return object;
  const field = isSecret ? 'stringData' : 'data';
  const unknowns = Object.fromEntries(hidden.map(([key]) => [key, ANYTHING]));
  return { ...object, [field]: { ...(object[field] as object), ...unknowns } };
}
