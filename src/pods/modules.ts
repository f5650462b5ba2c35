/** The modules that a prober has: those of its mounted config file, or else those of the file in its image. */

import { configDocuments, configValue } from '../programs/config-files';
import type { ModuleSource } from '../programs/program';
import { isRecord } from '../util/collections';
import { guessed, known, type Modules } from './listener';
import type { RunningProgram } from './running-program';

export function modulesOf(running: RunningProgram, { file: names, key, byDefault, inImage }: ModuleSource): Modules {
  const { process } = running;
  // The image names its own file in its default arguments, which those of the container replace.
  const path = running.value(...names) ?? (process.words.length ? '' : inImage.path);
  const file = path.startsWith('/') ? process.file(path) : undefined;
  if (file?.kind === 'stored') {
    const [config] = configDocuments(file.store.text(file.key) ?? '');
    const modules = isRecord(config) && configValue(config, key);
    const listed = isRecord(modules) ? known(Object.keys(modules), 'the config file') : undefined;
    return { byDefault, names: listed, isSecret: file.isSecret };
  }
  const isOfImage = file?.kind === 'unmounted' && path === inImage.path;
  if (!isOfImage || !inImage.images.test(process.container.image ?? '')) return { byDefault };
  const released = Object.entries(inImage.since).flatMap(([release, added]) =>
    running.isBefore(release) ? [] : added,
  );
  const fact = running.isBefore(inImage.unknownFrom) ? known : guessed;
  return { byDefault, names: fact(released, "the image's own config file") };
}
