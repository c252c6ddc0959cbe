export const EXIT = {
  failed: 1,
  usage: 2,
  /** The command ran, and found a resource that is missing or not ready, or a check that fails. */
  problemFound: 3,
} as const;
