/** Whether a program can do without the token of its ServiceAccount. */

import type { Program } from './program';

/** How a container runs a program. */
export interface Invocation {
  /** Whether it is set up to review the tokens of scrapes. */
  readonly reviewsTokens: boolean;
  flagValue(name: string | undefined): string | undefined;
  /** Absent where the container's environment is not known. */
  variable?(name: string): string | undefined;
}

/** Whether it is given a kubeconfig, which takes the place of the token and may name another API server. */
export function hasKubeconfig({ flags, kubeconfigVariable }: Program, invocation: Invocation): boolean {
  if (invocation.flagValue(flags.reviewKubeconfig)) return true;
  return !!kubeconfigVariable && !!invocation.variable?.(kubeconfigVariable);
}

/** The constructs mount the token unless the need is `none`. The checker fails a scrape only where it is `certain`. */
export function tokenNeed(program: Program, invocation: Invocation): 'certain' | 'possible' | 'none' {
  const { needsApiServer, delegation } = program;
  if (hasKubeconfig(program, invocation)) {
    // Access reviews still use the pod's token, unless a second flag sends those elsewhere too.
    return delegation && !invocation.flagValue(delegation.accessKubeconfigFlag) ? 'possible' : 'none';
  }
  if (needsApiServer || invocation.reviewsTokens) return 'certain';
  // It reads the cluster's client CA even when no path needs a token.
  return delegation ? 'possible' : 'none';
}
