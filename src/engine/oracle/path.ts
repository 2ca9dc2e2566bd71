/**
 * Where a value lies in a state. Each step begins with its kind: `/` a folder, a file or an observer; `.` a key or a
 * column; `:` the label of a line, as in `Total: 3`. Lists add no step, so the records of one list share their paths.
 */
export type Path = readonly string[];

export const isFileStep = (step: string): boolean => step.startsWith("/");

export function pathOfSource(name: string): Path {
  return name.split("/").flatMap((step) => (step === "" ? [] : `/${step}`));
}

/** A path as users read and write it: the file, and the fields within it. */
export function namesOf(path: Path): { file: string; field: string } {
  const joined = (steps: Path, glue: string): string => steps.map((step) => step.slice(1)).join(glue);
  const fields = path.filter((step) => !isFileStep(step));
  return { file: joined(path.filter(isFileStep), "/"), field: joined(fields, ".") };
}
