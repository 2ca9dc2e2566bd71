import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ flags, call, print }: Invocation<{ out?: string }>): Promise<number> {
  const onStep = (text: string): void => void (flags.json || print({ data: {}, text: `${text}\n` }));
  const reply = await call("demo", { out: flags.out, onStep });
  print(reply);
  return reply.data.regression === "reproduced" && reply.data.fix === "not-reproduced"
    ? EXIT.passed
    : EXIT.inconclusive;
}
