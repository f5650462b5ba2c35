/** What the operator's schemas take for a size. It is looser than what Prometheus can read. */
export const SIZE = /^0$|\d([KMGTEP]i?)?B$/;

const READABLE_SIZE = /^(?:0|(\d*\.?\d+)(?:([KMGTPE])i?)?B)$/;

/** Bytes, or undefined for text that Prometheus cannot read as a size. It counts in powers of 1024, also for `KB`. */
export function parseSize(text: string): number | undefined {
  const match = READABLE_SIZE.exec(text);
  const bytes = match && Number(match[1] ?? 0) * 1024 ** ('KMGTPE'.indexOf(match[2] ?? ' ') + 1);
  return bytes !== null && bytes < 2 ** 63 ? bytes : undefined;
}
