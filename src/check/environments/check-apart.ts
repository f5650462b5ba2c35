/** Checks input that may hold several environments, so that a sound one cannot hide a broken one. */

import type { Input, Origin } from '../../cluster/entry';
import { gather } from '../../util/collections';
import { type Checked, check, conclude, type EngineOptions, examine } from '../engine';
import { Census, inputsIn, type Part } from './census';
import { type Environment, environmentsOf, type Side, showSides } from './environments';
import { ReportMerger } from './report-merger';

/** Checks the parts as one cluster. Where some are rivals, it checks each environment with the shared rest instead. */
export function checkApart(parts: readonly Part[], options: EngineOptions): Checked {
  if (parts.length < 2) return check(parts[0]?.read() ?? [], options);
  const census = new Census(options.namespace);
  // Most input has no rivals. The census looks for them during this check, so that such input is read only once.
  const whole = examine(census.watch(parts), options);
  const rivalries = census.rivalries();
  if (!rivalries.length) return conclude(whole, options);

  const { shared, environments } = environmentsOf(parts, rivalries);
  const sharedInputs = gather(shared, (part) => [...inputsIn(part)]);
  const merger = new ReportMerger(environments.length);
  for (const environment of environments) {
    const sideByOrigin = new Map<Origin, Side>();
    const complete = options.complete && !environment.isPartial;
    const checked = check(inputsOf(environment, sharedInputs, sideByOrigin), { ...options, complete });
    merger.add(checked, showSides(environment.sides), sideByOrigin);
  }
  return merger.result(!!options.complete);
}

/** Yields the shared objects and then the environment's own, whose sides it records in `sideByOrigin`. */
function* inputsOf(
  environment: Environment,
  shared: readonly Input[],
  sideByOrigin: Map<Origin, Side>,
): Generator<Input> {
  yield* shared;
  for (const side of environment.sides) {
    for (const part of side.parts) {
      for (const input of inputsIn(part)) {
        sideByOrigin.set(input.origin, side);
        yield input;
      }
    }
  }
}
