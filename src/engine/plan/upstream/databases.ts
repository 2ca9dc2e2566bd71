// Which of this machine's ports hold a target's own data, and so stay within its reach beside a stand-in.
import type { Plan } from "../../model/plan.js";
import { fillText } from "../placeholders.js";
import { usesTrialName } from "../store-commands.js";
import type { Variables } from "../variables.js";

/** Where the clients of Postgres, MySQL, Redis and MongoDB connect when they are told no port. */
const USUAL_PORTS: Record<string, number> = { postgres: 5432, mysql: 3306, maria: 3306, redis: 6379, mongo: 27017 };
const ADDRESS =
  /(?:([a-z][\w+]*):\/\/(?:[^\s/]*@)?)?(?<![\w.-])(?:localhost|127\.0\.0\.1|\[::1\])(?![\w.-])(?::(\d+))?/gi;
const NAMED_PORT = /(?:port["']?\s*[=: ]\s*|(?:^|\s)-p ?)(\d{2,5})\b/gi;
const TRIAL = "\uE000";

export interface DatabasePort {
  port: number;
  /** The plan shows that it is one which speaks HTTP. On any other, HTTP may be the real API's. */
  speaksHttp: boolean;
}

export const hasOwnDatabase = (plan: Plan): boolean => usesTrialName(plan) || plan.target.prepare !== undefined;

/** Whether a text holds a URL on this machine whose scheme is no API's. */
export function isDatabaseAddress(text: string): boolean {
  return [...text.matchAll(ADDRESS)].some(([, scheme]) => scheme !== undefined && !/^(https?|wss?)$/i.test(scheme));
}

export function databasePortsOf(plan: Plan, variables: Variables): DatabasePort[] {
  const { args, env, fileEnv, prepare = [] } = plan.target;
  const fill = (text: string): string =>
    fillText(text, (found) =>
      found.kind === "variable"
        ? (variables.get(found.name) ?? found.fallback ?? "")
        : found.name === "trial"
          ? TRIAL
          : "",
    );
  const settings = [...Object.entries(env).map(([name, value]) => [name, fill(value)]), ...Object.entries(fileEnv)];
  const texts = [...settings.map((pair) => pair.join("=")), ...args.map(fill)];
  const preparing = prepare.map(fill).join(" ");
  const owns = hasOwnDatabase(plan);
  // One that is not the trial's own holds real data.
  if (plan.confine && !owns) return [];
  const addressed = [...texts, preparing].flatMap((text) =>
    [...text.matchAll(ADDRESS)].flatMap(([whole, scheme = "", port]): DatabasePort[] => {
      const usual = Object.entries(USUAL_PORTS).find(([name]) => scheme.toLowerCase().startsWith(name))?.[1];
      const isDatabase = isDatabaseAddress(whole);
      const speaksHttp = !isDatabase && text.includes(TRIAL);
      const counts = isDatabase || speaksHttp || (owns && scheme === "");
      return counts && (port ?? usual) ? [{ port: Number(port ?? usual), speaksHttp }] : [];
    }),
  );
  const named = [...texts, args.map(fill).join(" "), preparing].flatMap((text) =>
    [...text.matchAll(NAMED_PORT)].map(([, port]) => Number(port)),
  );
  const guessed = owns ? [...named, ...Object.values(USUAL_PORTS)].map((port) => ({ port, speaksHttp: false })) : [];
  const all = [...addressed, ...guessed].filter(({ port }) => port > 0 && port < 65536);
  return [...new Set(all.map(({ port }) => port))].map((port) => ({
    port,
    speaksHttp: all.some((one) => one.port === port && one.speaksHttp),
  }));
}
