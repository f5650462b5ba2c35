import { summary } from '../check/report/text';
import { fails } from '../check/results/report';
import { checkSources } from '../cli/check-sources';
import { readFiles, sourceOf } from '../cli/read/files';
import { Refusal } from '../cli/refusal';
import { readConfigFile } from '../cli/settings/config-file';
import { Field } from '../cli/settings/field';
import { readSettings } from '../cli/settings/read-settings';
import { type CombinedSettings, combined } from '../cli/settings/settings';
import { isRecord } from '../util/collections';
import type { ValidationContext } from './context';
import { refusalViolation, violationsOf } from './violations';

export async function validate(properties: unknown, { manifests, report }: ValidationContext): Promise<void> {
  try {
    const settings = settingsOf(properties);
    const sources = await readFiles(manifests, settings.excludes, () => process.stdin, sourceOf);
    const found = checkSources(sources, settings).report;
    for (const violation of violationsOf(found, sources)) report.addViolation(violation);
    report.submit(fails(found, settings.failOn) ? 'failure' : 'success', { Result: summary(found) });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The CLI would print a stack trace for an error that reached it.
    report.addViolation(refusalViolation(error));
    report.submit('failure');
  }
}

function settingsOf(properties: unknown): CombinedSettings {
  const fieldOf = (value: unknown) => new Field(value, () => ({ file: 'cdk8s.yaml', line: undefined }), ['properties']);
  if (!isRecord(properties)) throw fieldOf(properties).refusal('must be a map');
  const { config, ...keys } = properties;
  const configFile = fieldOf({ config }).read({ config: 'string' }).config;
  return combined(readConfigFile(configFile), readSettings(fieldOf(keys), ''));
}
