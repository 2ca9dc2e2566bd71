const MIB = 64;

/** The most of a folder that is read as state, and so the most that a template may hold. */
export const FOLDER_LIMITS: Readonly<{ entries: number; bytes: number; size: string }> = {
  entries: 5000,
  bytes: MIB * 1024 * 1024,
  size: `${MIB} MiB`,
};
