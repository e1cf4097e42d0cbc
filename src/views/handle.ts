/** The shortest way to name a run in a command. */
export function handleOf(id: string): string {
  return id.slice(-6);
}
