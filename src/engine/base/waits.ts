/** The times for which the engine waits where no event can answer. Tests shorten them; users cannot. */
export interface Waits {
  /** How long a process may stay after its client has gone. */
  exitMs: number;
  /** The pauses between readings of a state that does not look right yet. */
  settleMs: readonly number[];
  /** The further pauses for a target that does not start, or cannot be read, after a kill: its lock may yet expire. */
  lockMs: readonly number[];
  /** Some servers ask for roots a moment after the handshake. */
  askingMs: number;
  /** How long a target that seems to leak is left idle, for a timeout to give back what it holds. */
  releaseMs: number;
  /** How long a cancelled call is watched for a retry of its request: a `Retry-After` of one second, and some. */
  retryMs: number;
  /** No person sees a question and declines it in less. */
  personMs: number;
}

export const WAITS: Waits = {
  exitMs: 5000,
  settleMs: [20, 50, 130, 300, 500, 500],
  lockMs: [1000, 3000, 4000, 4000],
  askingMs: 600,
  releaseMs: 12_000,
  retryMs: 2000,
  personMs: 800,
};
