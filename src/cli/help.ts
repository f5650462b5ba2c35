import { PRESET_NAMES } from '../collectors/stacks/catalogue';

export const HELP = `Follows each Prometheus scrape through Kubernetes manifests, and says whether it will work.

Usage:
  cdk8s-scrape check   [FILE|DIR|-]... [options]   a line for each scrape, then the faults
  cdk8s-scrape explain [FILE|DIR|-]... [options]   every scrape, hop by hop
  cdk8s-scrape fix     [FILE|DIR|-]... [options]   the manifests, with each safe change made

With no path, or with -, it reads standard input. Files or folders that define one object in
different ways, such as staging and production, are checked apart.

Options:
  --config FILE         settings, suppressions and dialects (default: .cdk8s-scrape.yaml, if there
                        is one); flags win over it
  --complete            the input is the whole cluster, so what it lacks does not exist
  --no-complete         it is not, whatever the config file says
  -n, --namespace NS    the namespace of objects that have none
  --collector SPEC      a collector that is installed but not in the input; may be repeated
  --exclude GLOB        files and folders to leave out, such as '**/templates/**'; may be repeated
  --default-path PATH   what to read when no path is given, in place of standard input
  --fail-on LEVEL       error (default), warning or unknown; each includes those before it
  --format FORMAT       check: text (default), json, sarif, github or junit;
                        explain: text or mermaid; fix: yaml (default), diff or kustomize
  --write               for fix: edit the files in place
  --unsafe-fixes        for fix: also make the changes that open, grant or overwrite more than a
                        scrape needs; each is reported with its risk
  --annotate            for fix: record the changes in an annotation on each changed object
  -h, --help
  -v, --version

SPEC is PRESET, PRESET:key=value,... or JSON. The presets are
${PRESET_NAMES.join(', ')
  .replace(/(.{1,90})(?: |$)/g, '  $1\n')
  .trimEnd()}

Exit status: 0, or 1 when --fail-on is met (for fix, by what is left), or
2 for unreadable input or a wrong call.

Examples:
  cdk8s-scrape check dist/
  cdk8s-scrape check deploy/ --exclude '**/templates/**'
  cdk8s-scrape fix deploy/ --write
  kustomize build overlays/prod | cdk8s-scrape check -
  helm template ./chart | cdk8s-scrape check - --namespace web \\
    --collector kube-prometheus-stack:release=kps,namespace=monitoring
`;
