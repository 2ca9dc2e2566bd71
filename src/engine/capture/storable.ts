// Makes a report fit to store: redacted, and of a bounded size.
import { MAX_DEPTH } from "../base/document.js";
import { type JsonObject, mapStrings, nestsDeeper, stringifyJson } from "../base/json.js";
import type { CallReport, FileDiff, Report } from "../model/conversation.js";
import { textsOf } from "../model/mcp.js";
import { holdsCredentials } from "../project/files.js";
import type { Redactor } from "../secrets/redactor.js";
import { textResult } from "./hosts/payload.js";

/** Characters that are kept of an output, a result, a prompt and a call's differences. */
const TEXT_LIMIT: number = 32 * 1024;
/** Of an input that can be sent again. */
export const INPUT_LIMIT: number = 256 * 1024;
/** Of a name, and of the input of the agent's own tools. */
const BRIEF_LIMIT = 1024;
const MOST_FILES = 200;
/** No call takes a month. */
const LONGEST_MS = 30 * 86_400_000;
/** A cut may halve a secret, which nothing would recognise. So this much more is redacted, and then dropped. */
const MARGIN = 8 * 1024;
const GAP = `\0gap-${Math.random().toString(36).slice(2)}\0`;
const KEY_FILE = /(\.(pem|key|p12|pfx)|(^|\/)id_(rsa|dsa|ecdsa|ed25519))$/;

/** Keeps the start and the end, each with its margin. */
function roughlyCut(text: string, limit: number): string {
  const kept = limit / 2 + MARGIN;
  return text.length <= limit
    ? text
    : `${text.slice(0, kept)} ${GAP}${text.length - limit} ${Math.min(MARGIN, text.length - limit / 2)}${GAP} ${text.slice(-kept)}`;
}

function withoutMargins(text: string): string {
  const [start = "", gap, end = ""] = text.split(GAP);
  if (gap === undefined) return text;
  const [cut, margin = 0] = gap.split(" ").map(Number);
  return `${start.slice(0, -margin - 1)}\n… (${cut} characters cut)\n${end.slice(margin + 1)}`;
}

/** The value if it is small enough; else its text. */
function fitted(value: unknown, limit: number): { value: unknown; isCut: boolean } {
  if (nestsDeeper(value, MAX_DEPTH)) return { value: "(nested too deeply to keep)", isCut: true };
  const text = typeof value === "string" ? value : (stringifyJson(value) ?? "");
  return text.length <= limit
    ? { value, isCut: false }
    : { value: roughlyCut(text, Math.min(limit, TEXT_LIMIT)), isCut: true };
}

function fittedResult(result: JsonObject): JsonObject {
  const { value, isCut } = fitted(result, TEXT_LIMIT);
  if (!isCut) return result;
  const text = nestsDeeper(result, MAX_DEPTH) ? "" : textsOf(result).join("\n");
  return { ...textResult(text ? roughlyCut(text, TEXT_LIMIT) : String(value)), isError: result.isError };
}

export const mayBeShown = (file: string): boolean => !holdsCredentials(file) && !KEY_FILE.test(file);

function fittedDiffs(diffs: readonly FileDiff[]): FileDiff[] {
  const kept = diffs.slice(0, MOST_FILES);
  const share = 2 * Math.floor(Math.max(TEXT_LIMIT / kept.length, BRIEF_LIMIT) / 2);
  return kept.map(({ file, diff }) => ({
    file: roughlyCut(file, BRIEF_LIMIT),
    diff: diff && mayBeShown(file) ? roughlyCut(diff, share) : undefined,
  }));
}

function storableCall(report: CallReport, redactor: Redactor): CallReport {
  const { kind, type, outcome, exitCode, ms, id, turn, input, output, result, diffs, target, ...names } = report;
  // What is cut becomes text, in which a field's name no longer says that it holds a credential.
  if (!nestsDeeper([input, result], MAX_DEPTH))
    redactor.learnFrom(input, "client").learnFrom(result?.structuredContent, "server");
  const sent = fitted(input, type === "mcp" || type === "command" ? INPUT_LIMIT : BRIEF_LIMIT);
  const answer = {
    output: output && roughlyCut(output, TEXT_LIMIT),
    result: result && fittedResult(result),
    diffs: diffs && fittedDiffs(diffs),
  };
  // A credential that only the answer names may stand in the input too.
  redactor.traffic(sent.value, "client");
  const clean = {
    ...redactor.traffic(answer),
    ...redactor.value(mapStrings({ ...names, target }, (text) => roughlyCut(text, BRIEF_LIMIT))),
    input: redactor.value(sent.value),
  };
  return {
    ...{ kind, type, outcome, exitCode, id: id?.slice(0, BRIEF_LIMIT), turn: turn?.slice(0, BRIEF_LIMIT) },
    ms: ms !== undefined && ms >= 0 && ms <= LONGEST_MS ? ms : undefined,
    ...mapStrings(clean, withoutMargins),
    isInputCut: sent.isCut || report.isInputCut || undefined,
  };
}

/** A snapshot is redacted as it is taken, and is added afterwards. */
export function storable(report: Report, redactor: Redactor): Report {
  if ("type" in report) return storableCall(report, redactor);
  const prompt = report.prompt && withoutMargins(redactor.traffic(roughlyCut(report.prompt, TEXT_LIMIT), "client"));
  return { kind: report.kind, turn: report.turn?.slice(0, BRIEF_LIMIT), prompt };
}
