/** The position of the script, if the words run one through a shell. */
export function shellScriptIndex(words: readonly string[]): number | undefined {
  if (!/(?:^|\/)(?:ba|a|da|z)?sh$/.test(words[0] ?? '')) return undefined;
  const index = words.findIndex((word) => /^-[a-z]+$/.test(word) && word.includes('c'));
  return index < 0 ? undefined : index + 1;
}

const TOKEN = /(\s+)|'([^']*)'|"([^"\\`]*)"|([^\s'"\\`;&|<>()#*?]+)/y;

/** The words of a script that is one plain command, or undefined for anything that would need a real shell. */
export function splitScript(script: string, lookup: (name: string) => string): string[] | undefined {
  const text = script.replaceAll('\\\n', ' ').trim();
  if (text.includes('\n')) return undefined;
  const words = [''];
  for (let at = 0; at < text.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const [all, space, literal, quoted, bare] = TOKEN.exec(text) ?? [];
    const piece = quoted ?? bare ?? '';
    if (all === undefined || /\$(?![a-z_]|\{[a-z_]\w*\})/i.test(piece)) return undefined;
    if (space) words.push('');
    else words[words.length - 1] += literal ?? piece.replace(/\$(?:\{(\w+)\}|(\w+))/g, (_, a, b) => lookup(a ?? b));
  }
  return words[0] === 'exec' ? words.slice(1) : words;
}
