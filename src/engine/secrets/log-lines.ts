import { StringDecoder } from "node:string_decoder";
import { PEM_BEGIN, PEM_END } from "./shapes.js";

/** Held text past this length is passed on, less its last word, which may be half of a secret. */
const MAX_HELD = 64 * 1024;
const LONGEST_WORD = 16 * 1024;

/** Regroups a log's chunks into whole lines and whole PEM blocks, so that redaction never sees half of a secret. */
export class LogLines {
  private readonly decoder = new StringDecoder("utf8");
  private held = "";

  constructor(private readonly emit: (text: string) => void) {}

  push(chunk: Buffer | string): void {
    this.held += typeof chunk === "string" ? chunk : this.decoder.write(chunk);
    const lines = this.held.slice(0, this.held.lastIndexOf("\n") + 1);
    const open = openKeyAt(lines);
    this.release(open ?? lines.length);
    if (this.held.length > MAX_HELD) {
      const tail = this.held.slice(-LONGEST_WORD);
      this.release(this.held.length - tail.length + Math.max(tail.lastIndexOf(" "), tail.lastIndexOf("\n")) + 1);
    }
  }

  end(): void {
    this.held += this.decoder.end();
    this.release(this.held.length);
  }

  private release(length: number): void {
    if (length === 0) return;
    const text = this.held.slice(0, length);
    this.held = this.held.slice(length);
    this.emit(text);
  }
}

/** Where the line starts that begins a private key whose end has not come yet. */
function openKeyAt(text: string): number | undefined {
  const begin = [...text.matchAll(new RegExp(PEM_BEGIN, "g"))].at(-1)?.index;
  if (begin === undefined || PEM_END.test(text.slice(begin))) return undefined;
  return text.lastIndexOf("\n", begin) + 1;
}
