/** `path` is from the template's top, with `/`. A link's `to` is relative, and stays inside. */
export type TemplateEntry = { path: string } & (
  | { kind: "folder" }
  | { kind: "file"; bytes: Buffer; executable: boolean }
  | { kind: "link"; to: string }
);

/** What `target.template` held when the plan was read. Trials get these very bytes, whatever becomes of the folder. */
export interface Template {
  /** Of all its names and contents. It stands for them in the digest. */
  hash: string;
  /** Only then does a review show its files, and a bundle carry them. */
  inProject: boolean;
  /** A folder comes before what it holds. A function, so that nothing which walks a plan's text walks the bytes. */
  entries(): readonly TemplateEntry[];
}
