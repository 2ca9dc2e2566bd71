import { unescape as percentDecoded } from "node:querystring";
import { SHORT } from "./values.js";

/** Most credentials read the same however they are escaped. */
const NEEDS_NO_ESCAPE = /^[\w.-]*$/;

const jsonEscaped = (text: string): string => JSON.stringify(text).slice(1, -1);
const unitEscaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

function escapesOf(value: string): string[] {
  if (NEEDS_NO_ESCAPE.test(value)) return [];
  const json = jsonEscaped(value);
  // As Python, Go and PHP write JSON.
  const dialects = [
    json.replace(/[^ -~]/g, unitEscaped),
    json.replace(/[<>&]/g, unitEscaped),
    json.replaceAll("/", "\\/"),
  ];
  const query = new URLSearchParams({ "": value }).toString().slice(1);
  const component = encodeURIComponent(Buffer.from(value).toString());
  return [
    ...[json, ...dialects].flatMap((form) => [form, jsonEscaped(form)]),
    // In CSV and in SQL.
    value.replaceAll('"', '""'),
    value.replaceAll("'", "''"),
    query,
    query.replaceAll("+", "%20"),
    component,
    Object.assign(new URL("http://host"), { password: value }).password,
  ];
}

/**
 * The value in base64, alone and inside a longer text such as `user:token`. There it has one of three spellings, by
 * where it starts; the characters at its ends also depend on its neighbours, and are left out.
 */
function base64Of(value: string): string[] {
  if (value.length < SHORT) return [];
  const bytes = Buffer.from(`\0\0${value}`);
  const inside = [0, 1, 2].map((lead) => {
    const led = bytes.subarray(2 - lead);
    return led.toString("base64").slice(Math.ceil((lead * 4) / 3), Math.floor((led.length * 4) / 3));
  });
  const forms = [bytes.subarray(2).toString("base64").replace(/=+$/, ""), ...inside];
  return forms.flatMap((form) => (/[+/]/.test(form) ? [form, form.replaceAll("+", "-").replaceAll("/", "_")] : form));
}

/** The ways in which programs commonly print a value. Output is redacted by the line, so each line counts too. */
export function formsOf(value: string): string[] {
  // A password from a URL is percent-decoded before it is used.
  const meanings = value.includes("%") ? [value, percentDecoded(value)] : [value];
  const lines = value.split(/\r?\n/).filter((line) => line.length >= SHORT && !line.startsWith("-----"));
  return [...new Set([...meanings.flatMap((text) => [text, ...escapesOf(text), ...base64Of(text)]), ...lines])];
}
