/** The checker as a plugin of the cdk8s CLI, which makes and calls it. Name it under `validations` in cdk8s.yaml. */
export class ScrapeValidation {
  /** @param properties - the keys of the config file, which they win over, and `config` for the path of that file */
  constructor(private readonly properties: Record<string, unknown> = {}) {}

  /** Checks the manifests that `cdk8s synth` wrote, and submits the report. */
  async validate(context: unknown): Promise<void> {
    // An app that only uses the constructs should not pay for loading the code that reads files.
    const { validate } = await import('./validate');
    await validate(this.properties, context);
  }
}
