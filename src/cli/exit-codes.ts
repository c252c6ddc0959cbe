export const EXIT = {
  failed: 1,
  usage: 2,
  /** The command worked, and what it found is bad news. */
  negative: 3,
} as const;
