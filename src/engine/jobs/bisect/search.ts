export type RevisionStatus = "good" | "bad" | "skipped";

/**
 * Narrows down where good turns to bad, between position 0, which is good, and `last`, which is bad.
 * Returns the two as close as they could be brought. Whatever lies between them was skipped, unless `stopped`.
 */
export async function narrow(
  last: number,
  test: (position: number) => Promise<RevisionStatus>,
  stopped: () => boolean,
): Promise<{ good: number; bad: number }> {
  const ends = { good: 0, bad: last };
  const skipped: number[] = [];
  while (!stopped()) {
    // Revisions that cannot be tested come in runs, so the middle of the widest untried stretch is the best guess.
    const marks = [ends.good, ...skipped.filter((at) => at > ends.good && at < ends.bad), ends.bad].sort(
      (a, b) => a - b,
    );
    const stretches = marks.slice(1).map((end, index) => ({ start: marks[index] ?? 0, end }));
    const widest = stretches.reduce((a, b) => (b.end - b.start > a.end - a.start ? b : a));
    if (widest.end - widest.start < 2) break;
    const position = Math.floor((widest.start + widest.end) / 2);
    const status = await test(position);
    if (status === "skipped") skipped.push(position);
    else ends[status] = position;
  }
  return ends;
}

/**
 * Narrows, and then has `confirm` look harder at the good end, on which the answer rests. Where that is not good after
 * all, the search goes on before it. It ends if position 0 is not.
 */
export async function narrowAndConfirm(
  last: number,
  test: (position: number) => Promise<RevisionStatus>,
  confirm: (position: number) => Promise<RevisionStatus>,
  stopped: () => boolean,
): Promise<{ good: number; bad: number }> {
  const known = new Map<number, RevisionStatus>();
  const once = async (position: number): Promise<RevisionStatus> => {
    const status = known.get(position) ?? (await test(position));
    known.set(position, status);
    return status;
  };
  for (;;) {
    const ends = await narrow(last, once, stopped);
    if (stopped()) return ends;
    const status = await confirm(ends.good);
    if (status === "good" || ends.good === 0 || stopped()) return ends;
    known.set(ends.good, status);
  }
}
