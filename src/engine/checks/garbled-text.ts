import { quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { callsOf, eventsOf, framesOf, type History } from "../model/history.js";
import { AWKWARD_PIECES, marker } from "../oracle/awkward.js";
import { decodings } from "../oracle/decodings.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";
import { garbledInGrowth } from "./stores/grown-store.js";
import { strayLineEnds } from "./stores/line-ends.js";

const BASIS = "Practice: text that a tool accepts must come back as it was sent.";

export const garbledText = defineCheck({
  name: "garbled-text",
  summary:
    "Text was accepted and came back altered, or a CRLF line end became part of a value. A warning where it was only cut short, stripped of punctuation or shown with another line break, which may be meant, or where it went into an API's URL.",
  shownBy: ["awkward-text", "split-bytes"],
  find: (evidence) => [
    ...(evidence.coverage.has("writes-split") ? brokenCharacters(evidence) : alteredPieces(evidence)),
    ...garbledInGrowth(evidence),
    ...strayLineEnds(evidence),
  ],
});

function brokenCharacters({ history, controls }: Evidence): Violation[] {
  const broken = (seen: History | undefined): number[] =>
    (seen?.events ?? [])
      .filter((event) => ["received", "state"].includes(event.kind) && JSON.stringify(event).includes("\uFFFD"))
      .map(({ seq }) => seq);
  const events = broken(history);
  if (events.length === 0 || broken(controls.once).length > 0) return [];
  return [
    {
      level: "error",
      cause: "split-bytes",
      scope: "target",
      summary: "A character that arrives in two pieces is destroyed.",
      expected: "Multi-byte characters are read whole, wherever the pipe cuts them.",
      observed: "They came back as U+FFFD, the replacement character.",
      basis: "Specification (transports): messages are UTF-8, and a pipe may cut them anywhere.",
      fix: "Decode the input as a stream, or split it into lines as bytes and then decode each line.",
      events,
    },
  ];
}

const fold = (text: string): string => text.normalize("NFC").toLowerCase().replace(/\s+/g, " ");

function alteredPieces({ history, baseline, states }: Evidence): Violation[] {
  const call = callsOf(history).find(
    (one) => one.text.includes(marker(0)) && baseline.replies.outcomeOf(one, history.dir) === "acknowledged",
  );
  const state = states.at(-1)?.state;
  if (!call || !state) return [];
  // A log may have the text whole where the data does not, or cut short where the data has it.
  const { tokens, samples } = baseline;
  const data = tokens.some(({ appendOnly }) => !appendOnly) ? tokens.filter(({ appendOnly }) => !appendOnly) : tokens;
  const isData = (name: string): boolean =>
    data.some(({ source, ownFile }) => ownFile || source === samples?.reader.sourceOf(history, name));
  const stored = state.parts.filter(
    ({ name, failed, text }) => !failed && isData(name) && text.toLowerCase().includes(call.token),
  );
  const forms = stored.flatMap(({ text }) => decodings(text));
  if (forms.length === 0) return [];

  const pieces = AWKWARD_PIECES.map((piece, index) => {
    const between = new RegExp(`${marker(index)}((?:(?!${marker(index)})[^])*?)${marker(index + 1)}`, "gi");
    const found = forms.flatMap((form) => [...form.matchAll(between)].map((match) => match[1] ?? ""));
    // A line break may be followed by the indent or the prefix of a list.
    const intact = (text: string): boolean =>
      fold(text) === fold(piece.text) || (piece.text.includes("\n") && /^up\W+down$/i.test(text));
    return { ...piece, seen: found[0], intact: found.some(intact) };
  });
  const altered = pieces.filter(({ seen, intact }) => seen !== undefined && !intact);
  const cut = pieces.find(({ seen }) => seen === undefined);
  // A slug keeps the letters and drops all else; a preview says that it is one.
  const stripped = altered.length > 2 && altered.every(({ seen = "" }) => !/[$\\"\uFFFD]/.test(seen));
  const previewed = forms.some((form) => /…|\.\.\./.test(form));
  const [first] = altered;
  if (!first && (!cut || previewed)) return [];
  // The stand-in takes any address, where a real API has no record of such a name.
  const writes = eventsOf(history, "upstream").filter(({ write, carries }) => write && carries.includes(call.token));
  const isInAddress = writes.some(({ url }) => url.toLowerCase().includes(call.token));
  return [
    {
      // A view may draw a line break in its own way.
      level:
        first && !stripped && !isInAddress && altered.some(({ text }) => !text.includes("\n")) ? "error" : "warning",
      cause: "awkward-text",
      summary: first
        ? `Text with ${altered.map(({ name }) => name).join(", ")} is stored altered.`
        : "Long text is stored, or shown, cut short.",
      expected: first ? `The state holds ${quote(first.text, 40)}.` : "The state holds all of the text.",
      observed: first ? `It holds ${quote(first.seen ?? "", 120)}.` : `It ends before ${cut?.name}.`,
      basis: BASIS,
      fix: isInAddress
        ? "Encode each part of the URL, as encodeURIComponent does, or refuse what cannot be such a part."
        : "Treat the text as data: give String.replace a function, use the format's own encoder, and refuse what cannot be kept.",
      events: [...framesOf([call]), state.seq],
    },
  ];
}
