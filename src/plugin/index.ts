/** The checker as a plugin of the cdk8s CLI, which instantiates and calls it. Name it under `validations` in cdk8s.yaml. */
export class ScrapeValidation {
  /** @param properties - any keys of the config file, which override that file, and `config` for the file's path */
  constructor(private readonly properties: Record<string, unknown> = {}) {}

  /** Checks the manifests that `cdk8s synth` wrote, and submits the report. */
  async validate(context: unknown): Promise<void> {
    // An app that only uses the constructs should not pay for loading the code that reads files.
    const { validate } = await import('./validate');
    await validate(this.properties, context);
  }
}
