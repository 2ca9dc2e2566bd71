const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
const ENTITIES: Record<string, string> = { quot: '"', apos: "'", amp: "&", lt: "<", gt: ">" };

const fromCode = (code: number): string => (code <= 0x10ffff ? String.fromCodePoint(code) : "");

/** The ways in which formats write text without changing it. */
const DECODERS: ReadonlyArray<(text: string) => string> = [
  // JSON, YAML, TOML, Markdown and most languages' own literals
  (text) =>
    text.replace(
      /\\(?:u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|x([0-9a-fA-F]{2})|([\s\S]))/g,
      (_, short, long, byte, plain) =>
        plain === undefined ? fromCode(Number.parseInt(short ?? long ?? byte, 16)) : (ESCAPES[plain] ?? plain),
    ),
  // XML and HTML
  (text) =>
    text.replace(/&(?:#x([0-9a-f]+)|#(\d+)|(\w+));/gi, (all, hex, decimal, name) =>
      name ? (ENTITIES[name] ?? all) : fromCode(hex ? Number.parseInt(hex, 16) : Number(decimal)),
    ),
  // CSV and SQL
  (text) => text.replace(/""|''/g, (pair) => pair.charAt(0)),
  // URLs
  (text) => text.replace(/(?:%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString()),
];

/** Everything that a text may stand for under up to three layers of encoding, the likeliest first. */
export function decodings(text: string): string[] {
  let forms = new Set([text]);
  for (let layer = 0; layer < 3; layer++) {
    forms = new Set([...forms, ...[...forms].flatMap((form) => DECODERS.map((decode) => decode(form)))]);
  }
  return [...forms];
}
