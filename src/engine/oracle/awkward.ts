/** Text that programs mishandle. None of it is a path, or a command that a shell could act on. */
export const AWKWARD_PIECES: ReadonlyArray<{ name: string; text: string }> = [
  { name: "quotes", text: `"q" 'q'` },
  { name: "replacement patterns", text: "$$100 $& $1" },
  { name: "backslashes", text: "a\\q\\\\q" },
  { name: "a line break", text: "up\ndown" },
  { name: "multi-byte characters", text: "é漢🙂".repeat(300) },
];

/** Stands before piece `index` and after the one before it. Letters and digits survive any encoding. */
export const marker = (index: number): string => `mk${index}x`;

export function awkwardText(token: string): string {
  return `${token} ${AWKWARD_PIECES.map(({ text }, index) => `${marker(index)}${text}`).join("")}${marker(AWKWARD_PIECES.length)}`;
}
