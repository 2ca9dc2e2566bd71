/** A file in `{{dir}}` at the end of a damaged store's trial, held against the same just after the damage. */
interface RemainingFile {
  name: string;
  isNew: boolean;
  /** It is what it was, with more at its end. */
  appended: boolean;
  /** It is no text, and none of the files that SQLite keeps beside a database. */
  binary: boolean;
  /** It holds every byte that the damage left. */
  hasRemains: boolean;
  /** Of the calls that the damaged file held, those whose tokens this one holds. */
  calls: number[];
}

/** What a trial notes of the target's store, beside its readings. */
export type StoreEvent =
  /** The template's smaller text files, by path. */
  | { kind: "template"; files: Record<string, string> }
  /** The text of every file that the one-call control's call changed, by path. */
  | { kind: "written"; files: Record<string, string> }
  /** This session is one of `target.previous`. */
  | { kind: "previous"; session: number }
  /** We damaged a file. `sizes` are its bytes before and after; `held` and `left`, the calls whose tokens it had and has. */
  | { kind: "damage"; name: string; sizes: [number, number]; held: number[]; left: number[] }
  /** The damaged file, the new ones, and those that hold some of what it held. */
  | { kind: "remains"; files: RemainingFile[] };
