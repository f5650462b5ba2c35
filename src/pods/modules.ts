/** The modules that a prober has: those of its mounted config file, or else those of the file in its image. */

import { configDocuments, configValue } from '../programs/config-files';
import type { ModuleSource } from '../programs/program';
import { gather, isRecord } from '../util/collections';
import { isKnown, variableIn } from '../util/placeholder';
import { exits, guessed, known, type Modules, unreadable } from './listener';
import type { RunningProgram } from './running-program';

export function modulesOf(running: RunningProgram, { file: names, key, byDefault, inImage }: ModuleSource): Modules {
  const { process } = running;
  // The image names its own file in its default arguments, which those of the container replace.
  const setting = running.last(names);
  if (!setting && process.words.length) {
    const reason = `container ${process.name} has no ${names[0]}, so it may find no config file`;
    return { byDefault, obstacle: unreadable(reason) };
  }
  const path = setting?.value ?? inImage.path;
  const file = path.startsWith('/') ? process.file(path) : undefined;
  if (file?.kind === 'missing' && isKnown(path) && !variableIn(path)) {
    const at = setting?.at ?? process.place('volumeMounts');
    const fix = `set ${names[0]} to a file in the volume, or add the missing file`;
    return { byDefault, obstacle: exits(process, at, `the volume has no file ${path}`, fix) };
  }
  if (file?.kind === 'stored')
    return { byDefault, names: namesIn(file.store.text(file.key), key), isSecret: file.isSecret };
  const isOfImage = file?.kind === 'unmounted' && path === inImage.path;
  if (!isOfImage || !inImage.images.test(process.container.image ?? '')) return { byDefault };
  const released = gather(Object.entries(inImage.since), ([since, added]) => (running.isBefore(since) ? [] : added));
  const fact = running.isBefore(inImage.unknownFrom) ? known : guessed;
  return { byDefault, names: fact(released, "the image's own config file") };
}

function namesIn(text: string | undefined, key: string): Modules['names'] {
  const [config] = configDocuments(text ?? '');
  const modules = isRecord(config) && configValue(config, key);
  return isRecord(modules) ? known(Object.keys(modules), 'the config file') : undefined;
}
