/** Masks the credentials in text that a user wrote. It is a safety net, as reports already quote very little. */

const MASK = '***';

/** A name must end in one of these words. `--token-file` does not, as its value is a path and no credential. */
const NAMES = [
  'pass(?:word|wd|phrase)?(?:[-_.]?hash)?|pwd?|secret|token|credentials?|auth|dsn|sig(?:nature)?|webhook[-_.]?url',
  '(?:api|access|app|auth|encryption|hmac|licen[cs]e|master|private|secret|session|shared|signing)[-_.]?key',
];
const NAME = `(?:${NAMES.join('|')})`;
const VALUE = String.raw`(?!(?:true|false)\b)(?:\\?"[^"\n]*"|'[^'\n]*'|[^\s&"',]+)`;

const CREDENTIAL_NAME = new RegExp(`(?:${NAME}|^key)$`, 'i');
/** `--db-password=x`, `TOKEN=x`, and a parameter of a URL. */
const ASSIGNMENT = new RegExp(`((?:${NAME}|[?&]key)=)${VALUE}`, 'gi');
/** `--db-password x`. */
const FLAG_AND_WORD = new RegExp(String.raw`((?<![\w-])--?[\w.-]{0,60}?${NAME} +(?!-))${VALUE}`, 'gi');
/** The user and password of a URL, or of a data source name such as `user:password@tcp(host)`. */
const USER = /(?<=:\/\/)[^\s/]{1,1000}(?=@)|(?<=[\w.-]:)[^\s/]{1,200}(?=@(?!sha256))/g;
/** Any parameter of a URL, whatever it is called. */
const PARAMETER = /((?:[?&]|%3F)[\w.-]{1,60}=)[^\s&"',]+/g;
/** `password: x` or `password = x`, up to the end of its line. */
const FILE_SETTING = new RegExp(String.raw`(${NAME}["']? {0,40}[:=] {0,40})(?!(?:true|false)\b)[^\s|>{[].*`, 'gi');

export function namesCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

/** A message quotes only the first word of an argument or value, since the rest may be other flags with their values. */
export function firstWordOf(text: string): string {
  return text.replace(/(?<=\S)\s+\S.*/s, ' ...');
}

/** Masks one of our own sentences, which may quote an argument or a URL. */
export function withoutQuotedCredentials(sentence: string): string {
  // Each of the three patterns needs one of these characters, and few sentences have either.
  if (!/[=@]/.test(sentence)) return sentence;
  return withoutAssigned(sentence).replace(PARAMETER, `$1${MASK}`);
}

/** Masks any text of the user's, the lines of a config file included. */
export function withoutCredentials(text: string): string {
  return withoutAssigned(text).replace(FLAG_AND_WORD, `$1${MASK}`).replace(FILE_SETTING, `$1${MASK}`);
}

function withoutAssigned(text: string): string {
  return text.replace(USER, MASK).replace(ASSIGNMENT, `$1${MASK}`);
}
