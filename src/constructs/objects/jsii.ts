/** Whether the app is in Python, Go or Java. Their runtimes set this variable in the Node process that they start. */
export function isUnderJsii(): boolean {
  return !!process.env.JSII_AGENT;
}
