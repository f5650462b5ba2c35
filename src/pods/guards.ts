import { posix } from 'node:path';
import { configDocuments, flatSettingsOf } from '../programs/config-files';
import { hasKubeconfig, type Invocation } from '../programs/dialect';
import { type Names, type Server, WEB_CONFIG } from '../programs/program';
import { gather, isRecord } from '../util/collections';
import { isKnown } from '../util/placeholder';
import type { GivenSettings } from './given-settings';
import { type Demand, exits, guessed, known, type Listener } from './listener';
import type { MountedFile } from './mounts';
import type { Process, Setting } from './process';
import type { DialectCommand } from './running-programs';

/** Whether a program serves HTTPS, and whom it lets in. */

type Guards = Pick<Listener, 'https' | 'needsToken' | 'certificate' | 'demands' | 'obstacle'>;

const isOn = ({ value }: Setting) => !/^(|false|0|no|off)$/i.test(value);

/** The guards of a program with no dialect. `scheme` is that of the server's address, if that is a URL. */
export function guardsOf(given: GivenSettings, server: Server, scheme: string | undefined): Guards {
  const onIn = (names: Names | undefined) => given.all(names).slice(-1).find(isOn);
  const webConfig = onIn(server.webConfig);
  const guards = webConfig ? fromWebConfig(given.process, webConfig) : fromSettings(given, server, scheme);
  const { ownSecret } = server;
  const demands: [Demand['kind'], string | undefined][] = [
    ['certificate', guards.https?.value ? onIn(server.clientCertificate)?.name : undefined],
    ['password', onIn(server.password)?.name],
    ['secret', ownSecret === true ? "the program's defaults" : onIn(ownSecret)?.name],
  ];
  return {
    ...guards,
    needsToken: onIn(server.token) ? known(true) : guards.needsToken,
    demands: [...(guards.demands ?? []), ...gather(demands, ([kind, by]) => (by ? [{ kind, by }] : undefined))],
  };
}

function fromSettings(given: GivenSettings, server: Server, scheme: string | undefined): Guards {
  const { tls, webConfig, password, token, mayHaveOtherGuards } = server;
  const isOpen = !!mayHaveOtherGuards || [tls, webConfig, password, token].some((names) => given.mayHide(names));
  const needsToken = isOpen ? undefined : guessed(false);
  const setting = given.last(tls);
  if (!scheme && !setting) return isOpen ? {} : { https: guessed(false), needsToken };
  if (setting && !isKnown(setting.value)) return { needsToken };
  const isSecure = setting ? isOn(setting) : scheme === 'https';
  const certificate = isSecure ? certificateAt(given.process, given.last(server.certificateFile)?.value) : undefined;
  return { https: known(isSecure, setting?.name ?? 'its listen URL'), needsToken, certificate };
}

/** The file is often in a Secret. Only which keys it has reaches a message, and no value does. */
function fromWebConfig(process: Process, setting: Setting): Guards {
  const { name, value: path } = setting;
  const file = process.file(path);
  if (file.kind === 'missing' && isKnown(path)) {
    return {
      obstacle: exits(process, setting, `the volume has no file ${path}`, `correct ${name}, or add the file`),
    };
  }
  const text = file.kind === 'stored' ? file.store.text(file.key) : undefined;
  const isEmpty = !text?.replace(/#.*/g, '').trim();
  if (text === undefined || !(isEmpty || isRecord(configDocuments(text)[0]))) return {};
  const settings = flatSettingsOf('web.yaml', text).filter(([, value]) => value);
  const valueAt = (key: string) => settings.find(([one]) => one === key)?.[1];
  const has = (pattern: RegExp) => settings.some(([key]) => pattern.test(key));
  const by = `the file of ${name}`;
  const demands: Demand[] = [];
  if (WEB_CONFIG.demandsCertificate.test(valueAt(WEB_CONFIG.clientAuth) ?? ''))
    demands.push({ kind: 'certificate', by });
  if (has(WEB_CONFIG.user)) demands.push({ kind: 'password', by });
  // The toolkit takes a relative path to start beside the file.
  const certificateFile = valueAt(WEB_CONFIG.certificateFile)?.replace(/^(?!\/)/, () => `${posix.dirname(path)}/`);
  const certificate = certificateAt(process, certificateFile);
  return { https: known(has(WEB_CONFIG.tls), by), needsToken: known(false), certificate, demands };
}

/** None of these programs signs its own certificate, so one that no volume supplies is in the image. */
function certificateAt(process: Process, path: string | undefined): MountedFile | undefined {
  const file = path ? process.file(path) : undefined;
  return file?.kind === 'stored' || file?.kind === 'unseen' ? file : undefined;
}

/** What the flags of a dialect say. A field is absent where they leave it open. */
export function modeOf(command: DialectCommand, port: number): { isSecure?: boolean; needsToken?: boolean } {
  if (mayHaveOtherDefault(command, port)) return {};
  const { dialect, statement } = command;
  const { secure, insecure, auth } = dialect.flags;
  const usual = dialect.isDescribedByAnnotation ? statement?.mode : dialect.modes[0];
  const isUsuallySecure = usual ? usual !== 'plain' : undefined;
  const isSecure = command.booleanFlag(secure) ?? (command.booleanFlag(insecure) ? false : isUsuallySecure);
  if (!isSecure) return { isSecure, needsToken: isSecure };
  if (auth) return { isSecure, needsToken: command.booleanFlag(auth) ?? false };
  const showsAuth = command.lookalikes.authShownBy?.some((name) => command.flag(name)) ?? true;
  return { isSecure, needsToken: showsAuth && isUsuallySecure ? usual === 'token' : undefined };
}

/** Whether it may be a lookalike with another default mode, which no flag of its own shows. */
function mayHaveOtherDefault({ dialect, lookalikes, metricsFlags }: DialectCommand, port: number): boolean {
  if ((lookalikes.defaultModePort ?? port) === port) return false;
  return !metricsFlags.some(({ name }) => name === dialect.flags.secure || name === dialect.flags.certDir);
}

export function invocationOf(command: DialectCommand, reviewsTokens: boolean): Invocation {
  return {
    reviewsTokens,
    flagValue: (name) => command.flagValue(name),
    variable: (name) => command.process.env().values.get(name),
  };
}

export function accessRulesOf(
  command: DialectCommand,
  invocation: Invocation,
): Pick<Listener, 'isOpen' | 'foreignAuth' | 'isTokenInferred' | 'acceptsClientCertificates'> {
  const { flags, clientCaFlag } = command.dialect;
  return {
    isOpen: openPathTest(command),
    foreignAuth: foreignAuthOf(command, invocation),
    isTokenInferred: !command.statement && !!flags.secure && !flags.auth,
    acceptsClientCertificates: !clientCaFlag || !!command.flag(clientCaFlag),
  };
}

function openPathTest(command: DialectCommand): Listener['isOpen'] {
  const { flags, openPaths } = command.dialect;
  if (!openPaths) return undefined;
  const patterns = (!command.flag(flags.openPaths) && openPaths.defaults) || command.listFlag(flags.openPaths);
  return (path) => patterns.some((pattern) => openPaths.syntax.matches(pattern, path));
}

function foreignAuthOf(command: DialectCommand, invocation: Invocation): string | undefined {
  const { process, dialect } = command;
  if (hasKubeconfig(dialect, invocation)) {
    return `container ${process.name} reviews tokens through a kubeconfig, which may name another API server`;
  }
  const hasOwnAuth = dialect.ownAuthFlags?.some((name) => command.flag(name));
  return hasOwnAuth ? `container ${process.name} has authorization settings of its own` : undefined;
}
