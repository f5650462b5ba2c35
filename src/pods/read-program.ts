/** Reads a process whose program we know: first its command line, then its address, then what it serves there. */

import { dialectGuessed, tokenNotMounted } from '../check/hops/listen/rules';
import { asWarning, fail, type Outcome, SETTLE, suspect, unknown } from '../check/results/outcome';
import { showAccount } from '../cluster/cluster';
import { podPlace } from '../cluster/pod-places';
import { setField } from '../cluster/remedy';
import { TOKEN_DIR, TOKEN_FILE } from '../kube/well-known';
import { tokenNeed } from '../programs/token-need';
import { selfSigningFault, serverPairDoubt } from './key-pairs';
import { type KnownProcess, metricsFlagsOf } from './known-process';
import type { BoundAddress, Listener, Reading } from './listener';
import { mountAt } from './mounts';
import type { Process } from './process';
import { boundAddressOf } from './read-address';
import { accessRulesOf, invocationOf, modeOf } from './read-auth';
import { readCertificate } from './read-certificate';
import { contentOf } from './read-content';
import { inPods, mountingToken } from './setting-changes';
import { portClash, refusedCommandLine } from './start-up';

export function readProgram(known: KnownProcess): Reading {
  const reading = readSettings(known);
  return known.shownBy?.flags === false ? goingByImage(known, reading) : reading;
}

/** Only the address that it is given is sure. All else may differ in its release. */
function goingByImage(known: KnownProcess, reading: Reading): Reading {
  if ('outcome' in reading) return { outcome: asWarning(reading.outcome) };
  if (!('listener' in reading)) return reading;
  const { listener } = reading;
  const { address, port } = known.program.flags;
  const certainty = known.flag(address) || known.flag(port) ? listener.certainty : 'default';
  const paths = { paths: undefined, hasFixedPaths: false, likelyPaths: listener.paths };
  return { listener: { ...listener, ...paths, certainty, restsOnDefaults: true } };
}

function readSettings(known: KnownProcess): Reading {
  const obstacle = unreadableFlags(known) ?? refusedCommandLine(known);
  if (obstacle) return obstacle;
  const address = boundAddressOf(known);
  if (!('port' in address)) return address;
  return portClash(known, address) ?? readServer(known, address);
}

/** Why we cannot tell which of its metrics flags the program obeys, if we cannot. */
function unreadableFlags(known: KnownProcess): Reading | undefined {
  const { process, program } = known;
  if (!metricsFlagsOf(program).length) return undefined;
  if (process.isScript) {
    return { outcome: unknown(`container ${process.name} runs a shell script, so its flags cannot be read`) };
  }
  const stop = possibleStop(known);
  if (stop === undefined) return undefined;
  const reason = `container ${process.name} may stop reading flags at ${process.showWord(stop)}`;
  return { outcome: unknown(reason, 'join that word to its flag with =') };
}

/** The position of a word at which the parser may or may not stop, with metrics flags still to come. */
function possibleStop(known: KnownProcess): number | undefined {
  if (known.program.parser === 'pflag') return undefined;
  const { stray, doubtful } = known.process.line;
  const stop = !known.stopsAtStray && known.hasMetricsFlagAfter(stray) ? stray : doubtful;
  if (stop === undefined || !known.hasMetricsFlagAfter(stop)) return undefined;
  return stop <= (known.cutBy ?? Infinity) ? stop : undefined;
}

function readServer(known: KnownProcess, address: BoundAddress): Reading {
  const { process, program } = known;
  const { isSecure, needsToken } = modeOf(known, address.port);
  const invocation = invocationOf(known, !!needsToken);
  if (tokenNeed(program, invocation) === 'certain' && !hasToken(process)) {
    const at = podPlace(process.workload, 'automountServiceAccountToken');
    const remedy = inPods(process.workload, setField("the pod's automountServiceAccountToken", at, true));
    return {
      outcome: fail(tokenNotMounted({ container: process.name }, mountingToken(process.workload, remedy)), at),
    };
  }
  const { certificate, fault = selfSigningFault(known) } = isSecure ? readCertificate(known) : {};
  if (fault?.status === 'fail') return { outcome: fault };

  const listener: Listener = {
    process,
    ...address,
    isSecure,
    needsToken,
    certificate,
    keyPairFlags: program.flags,
    doubt: fault ?? serverPairDoubt(known) ?? dialectDoubt(known),
    assumptions: assumptionsOf(known),
    ...accessRulesOf(known, invocation),
    ...contentOf(known),
  };
  return { listener };
}

function assumptionsOf({ process, program, statement, config, shownBy }: KnownProcess): string[] {
  const who = `container ${process.name} of ${process.workload.id}`;
  const speaks = `${who} speaks the ${program.name} dialect`;
  if (shownBy?.image) return [`${speaks}, going by its image`];
  if (!statement) return [`${speaks}, going by its ${config?.apiVersion ? 'config file' : 'flags'}`];
  const assumptions = [
    `${speaks}, as ${statement.isFromConfig ? "the checker's config file" : 'its annotation'} states`,
  ];
  if (program.assumedNeeds) assumptions.push(`${who} has what else it needs to start: ${program.assumedNeeds}`);
  if (statement.path && statement.path !== '/metrics' && !program.paths && !program.forwarding) {
    assumptions.push(`${who} has code that serves metrics at ${statement.path}, as no flag sets that path`);
  }
  return assumptions;
}

/** A reason to think that the flags do not tell the whole story. */
function dialectDoubt(known: KnownProcess): Outcome | undefined {
  const { process } = known;
  const { name } = process;
  if (known.statement?.guessed) {
    const problem = dialectGuessed({ container: name, account: showAccount(process.workload.account) });
    return suspect(problem, process.place('args'), 'set flags in the metrics of MetricsTarget.adopt');
  }
  if (known.hasSubcommand && known.lookalikes.mayHaveSubcommands) {
    const reason = `container ${name} has words before its flags, where Go's flag package would stop reading`;
    return unknown(reason, SETTLE.dialect);
  }
  const variable = variableForFlag(known);
  if (!variable) return undefined;
  return unknown(`container ${name} also takes ${variable}, which is not read`, 'pass it as a flag');
}

/** A variable that the program takes in place of a metrics flag that it is not given. */
function variableForFlag(known: KnownProcess): string | undefined {
  if (!known.program.readsVariables) return undefined;
  return metricsFlagsOf(known.program)
    .filter((name) => !known.flag(name))
    .map((name) => name.toUpperCase().replaceAll('-', '_'))
    .find((name) => known.process.env().values.has(name));
}

/** Whether a token is mounted. A container's own mount at the token's folder takes the place of the automatic one. */
export function hasToken(process: Process): boolean {
  const { spec, account } = process.workload;
  const own = mountAt(process, TOKEN_FILE);
  if (own?.root === TOKEN_DIR) return process.file(TOKEN_FILE).kind !== 'missing';
  const byAccount = process.cluster.get('ServiceAccount', account.namespace, account.name)?.body;
  return (spec.automountServiceAccountToken ?? byAccount?.automountServiceAccountToken ?? true) || !!own;
}
