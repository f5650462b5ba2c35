/** Whether a server that probes other targets accepts the scrape's parameters. */

import { endpointPlace } from '../../../cluster/jobs';
import { setField, theOnly } from '../../../cluster/remedy';
import type { Listener } from '../../../pods/listener';
import { isListed } from '../../../prometheus/job';
import { isKnown, variableInField } from '../../../util/placeholder';
import { isSimilar } from '../../../util/similar-words';
import { asWarning, fail, type Outcome, PASS, SETTLE, suspect, unconfirmed, unknown } from '../../results/outcome';
import type { Evidence } from './evidence';
import { RULES } from './rules';
import { outcomeOf } from './running';

/** A message lists no more modules than this. */
const MOST_SHOWN = 20;

function parameterOf({ scrape: { endpoint }, target: { labels } }: Evidence, name: string): string | undefined {
  return labels ? labels.get(`__param_${name}`) : endpoint.params?.[name]?.[0];
}

/** Checks the target and the module in a scrape of one of the server's `probePaths`. */
export function takesProbe(evidence: Evidence, listener: Listener, path: string): Outcome {
  const { scrape } = evidence;
  const { params, targetRules = [] } = scrape.endpoint;
  const isRelabeled = !scrape.dialled && targetRules.some(({ targetLabel }) => targetLabel === '__param_target');
  if (params?.target || isRelabeled || parameterOf(evidence, 'target')) {
    const obstacle = listener.modules?.obstacle;
    return obstacle ? outcomeOf(obstacle) : hasModule(evidence, listener);
  }
  const message = `container ${listener.process.name} probes a target at ${path}, but the scrape sends no parameter named target`;
  const choices = 'add target to params, or scrape /metrics for the metrics of the exporter itself';
  return suspect(RULES['probe-target-missing'](message, choices), endpointPlace(scrape, 'path'));
}

/** The blackbox exporter answers a request for a module that it lacks with status 400. */
function hasModule(evidence: Evidence, { process, modules }: Listener): Outcome {
  const { job, endpoint } = evidence.scrape;
  if (!modules && !isListed(job.discovery.via)) return PASS;
  if (!modules?.names)
    return unconfirmed(`the input does not show which modules container ${process.name} has`, SETTLE.scrape);
  const { value: names, isKnown: isSure, shownBy } = modules.names;
  const given = parameterOf(evidence, 'module');
  const asked = given || modules.byDefault;
  if (names.includes(asked)) return PASS;
  if (!isKnown(asked) || variableInField([asked, names]))
    return unknown("a module's name contains a variable that is not filled in");

  const shown = modules.isSecret ? [] : names;
  const asks = given ? 'asks for the module' : 'names no module, so it gets the default module';
  const message = `the scrape ${asks} ${asked}, but ${shownBy} of container ${process.name} has ${showModules(shown)}`;
  const at = endpointPlace(evidence.scrape, endpoint.prober && !endpoint.params?.module ? 'module' : 'params');
  const meant =
    asked === endpoint.module && !endpoint.params?.module && theOnly(shown.filter((name) => isSimilar(name, asked)));
  const choices = "ask for a module that the prober has, or add this module to the prober's config file";
  const outcome = fail(RULES['module-not-found'](message, choices, !!meant && setField('module', at, meant)), at);
  return isSure ? outcome : asWarning(outcome);
}

function showModules(names: readonly string[]): string {
  if (!names.length) return 'no such module';
  return names.length > MOST_SHOWN ? `${names.length} other modules` : `only ${names.join(', ')}`;
}
