import { ROOT } from './cluster/files';
import { run } from './cluster/processes';

/** Several files run the built command at once, so none of them may build it. */
export function setup() {
  run(process.execPath, [`${ROOT}/scripts/build.mjs`, '--js-only']);
}
