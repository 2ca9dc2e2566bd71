// XML and HTML from templates in which every value is text, unless it was itself made here.
import { visible } from "../base/quote.js";

export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (content === undefined || content === false) return "";
  // Of what XML forbids even as a reference, `visible` leaves only the two noncharacters.
  return visible(String(content)).replace(
    /[&<>"'\uFFFE\uFFFF]/g,
    (character) => ENTITIES[character] ?? `\\u${character.charCodeAt(0).toString(16)}`,
  );
}

/** A value is safe between tags and in a quoted attribute. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(values[index])).join(""));
}

export function lines(contents: readonly Content[]): Markup {
  return new Markup(contents.map(sourceOf).filter(Boolean).join("\n"));
}
