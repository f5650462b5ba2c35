/** JSON that is safe on a terminal too: `JSON.stringify` leaves C1 controls and direction marks as they are. */
export function formatJson(value: unknown): string {
  const escaped = JSON.stringify(value, null, 2).replace(/[\u007f-\uffff]/g, (unit) =>
    /[\p{L}\p{N}\p{P}]/u.test(unit) ? unit : `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return `${escaped}\n`;
}
