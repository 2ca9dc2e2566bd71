import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ call, print }: Invocation): Promise<number> {
  print(await call("status", {}));
  return EXIT.passed;
}
