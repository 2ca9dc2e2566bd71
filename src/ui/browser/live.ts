// Keeps views in step with the store, whichever process writes to it.
import { type Context, createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Data, type Failure, failureOf, type InputOf, type Queries, read } from "./api.js";

const PULSE_MS = 500;
/** The death of a run's process changes nothing in the store, so views are read afresh this often anyway. */
const STALE_MS = 5000;

export interface Pulse extends Data<"pulse"> {
  /** Changes whenever a live view should be read again. */
  beat: string;
  failure?: Failure;
}

const FIRST: Pulse = { revision: "", project: "", waiting: 0, beat: "" };
export const PULSE: Context<Pulse> = createContext(FIRST);

export function usePulse(): Pulse {
  const [pulse, setPulse] = useState(FIRST);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    const began = performance.now();
    const poll = async (): Promise<void> => {
      try {
        const now = await read("pulse", {});
        const beat = `${now.revision} ${Math.floor((performance.now() - began) / STALE_MS)}`;
        setPulse((last) => (last.beat === beat && !last.failure ? last : { ...now, beat }));
      } catch (error) {
        setPulse((last) => (last.failure ? last : { ...last, failure: failureOf(error) }));
      }
      timer = setTimeout(poll, document.hidden ? STALE_MS : PULSE_MS);
    };
    void poll();
    return () => clearTimeout(timer);
  }, []);
  return pulse;
}

export interface Loading<Value> {
  data?: Value;
  failure?: Failure;
  /** `data` is that of the input before. */
  isStale?: boolean;
  refresh(): void;
}

/** `isLive` says, of what was read, whether to read it again as the store changes. */
export function useQuery<Name extends keyof Queries>(
  name: Name,
  input: InputOf<Queries[Name]>,
  isLive: (data: Data<Name>) => boolean = () => true,
): Loading<Data<Name>> {
  const { beat } = useContext(PULSE);
  const key = JSON.stringify([name, input]);
  const [loaded, setLoaded] = useState<{ key?: string; data?: Data<Name>; failure?: Failure }>({});
  const requests = useRef({ sent: 0, answered: 0, isDue: false }).current;
  const latest = useRef(() => {});
  latest.current = async (): Promise<void> => {
    const number = ++requests.sent;
    requests.isDue = false;
    const result = await read(name, input).then(
      (data) => ({ data }),
      (error) => ({ failure: failureOf(error) }),
    );
    if (number !== requests.sent) return;
    requests.answered = number;
    setLoaded({ key, ...result });
    if (requests.isDue) latest.current();
  };
  useLayoutEffect(() => void latest.current(), [key]);
  useEffect(() => {
    if (!beat || (loaded.data !== undefined && !isLive(loaded.data))) return;
    // A view that is slow to read must not be asked for faster than it comes.
    if (requests.answered < requests.sent) requests.isDue = loaded.key !== undefined;
    else latest.current();
  }, [beat]);
  return { data: loaded.data, failure: loaded.failure, isStale: loaded.key !== key, refresh: () => latest.current() };
}

/** For a view that the store does not change, or that is costly to read. */
export const once = (): boolean => false;
