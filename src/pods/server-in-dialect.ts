/** What the flags of a dialect say about its server: the mode, the authentication, and the paths. */

import { showAccount } from '../cluster/cluster';
import { type Flag, listValues } from '../kube/flags';
import { hasKubeconfig, type Invocation } from '../programs/dialect';
import { CONFIG_FLAGS } from '../programs/setting-names';
import { readCertificate, selfSigningObstacle, serverPairDoubt } from './key-pairs';
import { type Listener, type Obstacle, type Reading, STATE_DIALECT, unreadable } from './listener';
import type { RunningDialect } from './running-program';
import { missingToken, portClash } from './start-up';

/** Completes a listener, or returns the reason why the process exits. */
export function serverInDialect(running: RunningDialect, listener: Listener): Reading {
  const { process, dialect, statement, lookalikes, flagValue } = running;
  const { flags, clientCaFlag, metricsServer, forwarding } = dialect;
  const { isSecure, needsToken } = modeOf(running, listener.port);
  const invocation: Invocation = {
    reviewsTokens: !!needsToken,
    flagValue,
    variable: (name) => process.env.values.get(name),
  };
  const exit = portClash(running, listener) ?? missingToken(running, invocation);
  if (exit) return exit;
  const { certificate, obstacle = selfSigningObstacle(running) } = isSecure ? readCertificate(running) : {};
  if (obstacle?.isKnown) return obstacle;

  const fact = <T>(value?: T) => (value === undefined ? undefined : { value, isKnown: !running.isDialectGuessed });
  const server: Listener = Object.assign(listener, {
    obstacle: obstacle ?? serverPairDoubt(running) ?? dialectDoubt(running),
    https: fact(isSecure),
    certificate,
    needsToken: fact(needsToken),
    isTokenInferred: !statement && !!flags.secure && !flags.auth,
    isOpen: openPathTest(running),
    foreignAuth: foreignAuthOf(running, invocation),
    acceptsClientCertificates: !clientCaFlag || !!running.flag(clientCaFlag),
    paths: fact(pathsOf(running)),
  });
  if (lookalikes.mayServeNoMetrics) return server;
  if (statement?.guessed) return Object.assign(server, { hasMetricsAlone: false });
  const upstream = running.flag(forwarding?.upstreamFlag);
  return Object.assign(server, {
    dialect,
    exportsNamespace: running.exactDialect?.exportsNamespace,
    hasMetricsAlone: metricsServer && metricsServer === 'dedicated' && !forwarding,
    upstream: upstream && process.setting(upstream),
    forwardedPaths: forwarding && listValues(process.line.flags, forwarding.allowedPathsFlag),
  });
}

/** Whether the server has HTTPS and token auth. A field is absent where the flags leave it open. */
function modeOf(running: RunningDialect, port: number): { isSecure?: boolean; needsToken?: boolean } {
  const { dialect, statement, lookalikes } = running;
  const { secure, insecure, auth, certDir } = dialect.flags;
  // A lookalike on another port may have another default mode, unless a flag shows the mode.
  const showsMode = ({ name }: Flag) => name === secure || name === certDir;
  if ((lookalikes.defaultModePort ?? port) !== port && !running.process.line.flags.some(showsMode)) return {};

  const usual = dialect.isDescribedByAnnotation ? statement?.mode : dialect.modes[0];
  const isUsuallySecure = usual ? usual !== 'plain' : undefined;
  const isSecure = running.booleanFlag(secure) ?? (running.booleanFlag(insecure) ? false : isUsuallySecure);
  if (!isSecure) return { isSecure, needsToken: isSecure };
  if (auth) return { isSecure, needsToken: running.booleanFlag(auth) ?? false };
  const showsAuth = lookalikes.authShownBy?.some((name) => running.flag(name)) ?? true;
  return { isSecure, needsToken: showsAuth && isUsuallySecure ? usual === 'token' : undefined };
}

function pathsOf({ dialect, statement, lookalikes }: RunningDialect): readonly string[] | undefined {
  const { paths = ['/metrics'], forwarding, isDescribedByAnnotation } = dialect;
  if (forwarding || lookalikes.mayServeNoMetrics) return undefined;
  if (!statement?.path) return paths;
  return isDescribedByAnnotation ? [statement.path] : [statement.path, ...paths];
}

function openPathTest(running: RunningDialect): Listener['isOpen'] {
  const { flags, openPaths } = running.dialect;
  if (!openPaths) return undefined;
  const listed = listValues(running.process.line.flags, flags.openPaths);
  const patterns = (!running.flag(flags.openPaths) && openPaths.defaults) || listed;
  return (path) => patterns.some((pattern) => openPaths.syntax.matches(pattern, path));
}

function foreignAuthOf(running: RunningDialect, invocation: Invocation): string | undefined {
  const { process, dialect } = running;
  if (hasKubeconfig(dialect, invocation)) {
    return `container ${process.name} reviews tokens through a kubeconfig, which may name another API server`;
  }
  const hasOwnAuth = dialect.ownAuthFlags?.some((name) => running.flag(name));
  return hasOwnAuth
    ? `container ${process.name} has its own authorization settings, so RBAC does not show whether it accepts the token`
    : undefined;
}

/** A reason to doubt that the program behaves as its flags say. */
function dialectDoubt(running: RunningDialect): Obstacle | undefined {
  const { process, dialect, statement, lookalikes } = running;
  const container = process.name;
  if (statement?.guessed) {
    return {
      kind: 'dialect-guessed',
      isKnown: false,
      message: `container ${container} is given kubebuilder's flags, but nothing shows that it accepts them; with token auth, ${showAccount(process.workload.account)} is also allowed to review tokens`,
      choices:
        'set metrics.flags to MetricsFlags.kubebuilder() if the container accepts those flags, or to MetricsFlags.none() to leave its command unchanged',
      at: process.place('args'),
      settle: 'set metrics.flags in the call to MetricsTarget.adopt',
    };
  }
  if (running.hasSubcommand && lookalikes.mayHaveSubcommands) {
    const reason = `container ${container} has an argument before its flags, and Go's flag package stops at the first argument that is not a flag`;
    return unreadable(reason, STATE_DIALECT);
  }
  if (!dialect.readsVariables) return undefined;
  const variable = running.settingNames
    .filter((name) => !running.flag(name))
    .map((name) => name.toUpperCase().replaceAll('-', '_'))
    .find((name) => process.env.values.has(name));
  const isSettled = running.flag(dialect.flags.address) && running.flag(dialect.flags.secure);
  const source = variable ?? (!isSettled && CONFIG_FLAGS.some((name) => running.flag(name)) && 'a config file');
  if (!source) return undefined;
  const reason = `container ${container} also gets settings from ${source}, which the checker does not read`;
  return unreadable(reason, 'pass the metrics settings as flags');
}
