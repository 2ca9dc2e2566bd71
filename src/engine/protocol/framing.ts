/** Three times the 10 MiB at which the official SDKs give up. */
export const MAX_FRAME_BYTES: number = 32 * 1024 * 1024;

const NEWLINE = 0x0a;

/** Cuts a byte stream into lines, wherever its chunks end. A line over the limit is dropped and reported once. */
export class LineSplitter {
  private chunks: Buffer[] = [];
  private size = 0;

  constructor(
    private readonly onLine: (line: Buffer) => void,
    private readonly onTooLong: () => void,
    private readonly maxBytes: number = MAX_FRAME_BYTES,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.hold(chunk.subarray(start, end));
      const whole = this.size <= this.maxBytes;
      const line = this.rest();
      if (whole) this.onLine(line);
      start = end + 1;
    }
    if (start < chunk.length) this.hold(chunk.subarray(start));
  }

  /** Takes what has come since the last newline. */
  rest(): Buffer {
    const rest = Buffer.concat(this.chunks);
    this.chunks = [];
    this.size = 0;
    return rest;
  }

  private hold(part: Buffer): void {
    const wasWithin = this.size <= this.maxBytes;
    this.size += part.length;
    if (this.size <= this.maxBytes) this.chunks.push(part);
    else if (wasWithin) {
      this.chunks = [];
      this.onTooLong();
    }
  }
}
