// One failure, aimed at one of a call's requests.
import { type Aim, type FailureName, isRetryOf, type Sent } from "../model/upstream.js";

export class Injection {
  /** How many requests it has hit. */
  hits = 0;
  private arrivals = 0;
  private first: Sent | undefined;

  /** `most`: how many attempts fail. For a refusal, `aim` is the request after which the port is closed. */
  constructor(
    readonly aim: Aim,
    readonly failure: FailureName,
    private readonly most: number,
  ) {}

  /** Asked once about each request, in order. */
  takes(request: Sent): boolean {
    if (request.endpoint !== this.aim.endpoint || this.hits >= this.most) return false;
    if (!this.first && ++this.arrivals === this.aim.nth) this.first = request;
    const isHit = this.first !== undefined && isRetryOf(this.first, request, this.aim);
    if (isHit) this.hits++;
    return isHit;
  }
}
