/** Whether a version such as `v2.42.0` is below `major.minor`. No version means the operator's current default. */
export function isOlder(version: string | undefined, major: number, minor: number): boolean {
  const match = /^v?(\d+)(?:\.(\d+))?/.exec(version ?? '');
  return !!match && (Number(match[1]) - major || Number(match[2] ?? 0) - minor) < 0;
}
