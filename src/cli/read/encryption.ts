/** Recognises encrypted text. SOPS signs all the documents of a file together, values in the clear included. */
import { splitDocuments } from './documents';
import { type Source, STDIN } from './source';

const SIGNS: Readonly<Record<string, RegExp>> = {
  SOPS: /^["']?sops["']?\s*:|"sops"\s*:\s*\{|\bENC\[AES256_GCM,/m,
  'Ansible Vault': /\$ANSIBLE_VAULT;|\s!vault\s/,
  eyaml: /\bENC\[(?:PKCS7|GPG),/,
  ejson: /\bEJ\[\d:/,
};

/** Gives the tool that encrypted a line's file, if one did. Standard input may join many files, so it goes by documents. */
export function encryptionOf(source: Source): (line: number) => string | undefined {
  const toolOf = (text: string) => Object.entries(SIGNS).find(([, sign]) => sign.test(text))?.[0];
  const tool = toolOf(source.text);
  if (!tool || source.file !== STDIN) return () => tool;
  const byLine: (string | undefined)[] = [];
  for (const { text, start, end } of splitDocuments(source)) {
    const own = toolOf(text);
    for (let line = source.lineAt(start), last = source.lineAt(end); line <= last; line++) byLine[line] = own;
  }
  return (line) => byLine[line];
}
