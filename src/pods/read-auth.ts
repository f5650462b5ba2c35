/** Whether a known program serves HTTPS, and whom it lets in. */

import { hasKubeconfig, type Invocation } from '../programs/token-need';
import type { KnownProcess } from './known-process';
import type { Listener } from './listener';

export function modeOf(known: KnownProcess, port: number): Pick<Listener, 'isSecure' | 'needsToken'> {
  if (mayHaveOtherDefault(known, port)) return {};
  const { program, statement } = known;
  const { secure, insecure, auth } = program.flags;
  const usual = program.isDescribedByAnnotation ? statement?.mode : program.modes[0];
  const isUsuallySecure = usual ? usual !== 'plain' : undefined;
  const isSecure = known.booleanFlag(secure) ?? (known.booleanFlag(insecure) ? false : isUsuallySecure);
  if (!isSecure) return { isSecure, needsToken: isSecure };
  if (auth) return { isSecure, needsToken: known.booleanFlag(auth) ?? false };
  const showsAuth = known.lookalikes.authShownBy?.some((name) => known.flag(name)) ?? true;
  return { isSecure, needsToken: showsAuth && isUsuallySecure ? usual === 'token' : undefined };
}

/** Whether it may be a lookalike with another default mode, which no flag of its own shows. */
function mayHaveOtherDefault({ program, lookalikes, metricsFlags }: KnownProcess, port: number): boolean {
  if ((lookalikes.defaultModePort ?? port) === port) return false;
  return !metricsFlags.some(({ name }) => name === program.flags.secure || name === program.flags.certDir);
}

export function invocationOf(known: KnownProcess, reviewsTokens: boolean): Invocation {
  return {
    reviewsTokens,
    flagValue: (name) => known.flagValue(name),
    variable: (name) => known.process.env().values.get(name),
  };
}

export function accessRulesOf(
  known: KnownProcess,
  invocation: Invocation,
): Pick<Listener, 'isOpen' | 'foreignAuth' | 'isTokenInferred' | 'acceptsClientCertificates'> {
  const { flags, clientCaFlag } = known.program;
  return {
    isOpen: openPathTest(known),
    foreignAuth: foreignAuthOf(known, invocation),
    isTokenInferred: !known.statement && !!flags.secure && !flags.auth,
    acceptsClientCertificates: !clientCaFlag || !!known.flag(clientCaFlag),
  };
}

function openPathTest(known: KnownProcess): Listener['isOpen'] {
  const { flags, openPaths } = known.program;
  if (!openPaths) return undefined;
  const patterns = (!known.flag(flags.openPaths) && openPaths.defaults) || known.listFlag(flags.openPaths);
  return (path) => patterns.some((pattern) => openPaths.syntax.matches(pattern, path));
}

function foreignAuthOf(known: KnownProcess, invocation: Invocation): string | undefined {
  const { process, program } = known;
  if (hasKubeconfig(program, invocation)) {
    return `container ${process.name} reviews tokens through a kubeconfig, which may name another API server`;
  }
  const hasOwnAuth = program.ownAuthFlags?.some((name) => known.flag(name));
  return hasOwnAuth ? `container ${process.name} has authorization settings of its own` : undefined;
}
