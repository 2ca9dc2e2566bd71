/** A form that only a credential has. */
export interface Shape {
  name: string;
  pattern: RegExp;
  /** Matches wherever `pattern` does, and is many times quicker on a large text: it looks behind at nothing. */
  sign?: RegExp;
  /** Ordinary text can look like this too, so it is redacted but never reported as a leak. */
  loose?: boolean;
}

/** Not after a letter or digit, unless that ends an escape such as `\n` or a terminal colour. */
const START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|\[[0-9;]{1,12}m))`;

const prefixed = (name: string, source: string): Shape => ({
  name,
  pattern: new RegExp(`${START}(?:${source})`, "g"),
  sign: new RegExp(source),
});

export const PEM_BEGIN: RegExp = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----/;
export const PEM_END: RegExp = /-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----/;

/** A plan that holds one of these is refused, so a new one would refuse released plans: add it to `embedded.ts`. */
export const SHAPES: readonly Shape[] = [
  { name: "private key", pattern: new RegExp(`${PEM_BEGIN.source}[^"]*?(?:${PEM_END.source}|(?=")|$)`, "g") },
  prefixed("JWT", String.raw`eyJ[\w-]{8,4096}\.[\w-]{8,16384}\.[\w-]{8,}`),
  prefixed("GitHub token", String.raw`gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}`),
  prefixed("GitLab token", String.raw`glpat-[\w-]{20,}`),
  prefixed("npm token", "npm_[A-Za-z0-9]{30,}"),
  prefixed("Slack token", "x(?:ox[abeprs]|app)-[A-Za-z0-9-]{10,}"),
  prefixed("AWS key", "(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
  prefixed("Google key", String.raw`AIza[\w-]{35}|ya29\.[\w-]{20,}`),
  prefixed("API key", String.raw`sk-(?=[\w-]{0,200}[A-Za-z0-9]{16})[\w-]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}`),
  prefixed("API key", "(?:hf|ntn|gsk|whsec|lin_api|sbp|dop_v1|shpat)_[A-Za-z0-9]{24,}"),
  {
    name: "URL password",
    pattern:
      /(?<=:\/\/(?:\[redacted:[^\]]{1,80}\]|(?!\[redacted:)[^\s:/@"'\\]{0,128}):)(?!\[redacted)[^\s/"'\\]{1,256}(?=@[\w[])/g,
    sign: /:\/\/[^\s/@]{0,128}:/,
    loose: true,
  },
  {
    name: "bearer token",
    pattern: /(?<=\bBearer )(?=[\w.~+/-]{0,64}\d)[\w.~+/-]{16,}=*/g,
    sign: /Bearer /,
    loose: true,
  },
];

/** The shapes that a text may hold. */
export function shapesIn(text: string): Shape[] {
  return SHAPES.filter(({ sign }) => sign?.test(text) ?? true);
}

/** The credentials in a text, by shape. */
export function findShapes(text: string): Array<{ shape: Shape; value: string; start: number }> {
  return shapesIn(text).flatMap((shape) =>
    [...text.matchAll(shape.pattern)].map(({ 0: value, index }) => ({ shape, value, start: index })),
  );
}
