import { expect, test } from "vitest";
import { credentialFieldsIn } from "../dist/src/engine/secrets/fields.js";
import { Redactor } from "../dist/src/engine/secrets/redactor.js";

const VALUE = "madeup0123456789xyz";
const FIELDS = ["password", "apiKey", "accessKey", "private_key", "refreshToken", "authorization", "cookie", "token"];
const PLACES = {
  "a field": (field) => ({ [field]: VALUE }),
  "JSON in a text": (field) => ({ text: JSON.stringify({ [field]: VALUE }) }),
  "a log": (field) => ({ text: `12:00 login ${JSON.stringify({ [field]: VALUE })} ok` }),
};

test.each(Object.keys(PLACES))("a trial and a recording both find a credential in %s", (place) => {
  for (const field of FIELDS) {
    const event = PLACES[place](field);
    const [inTrial, inTraffic] = [new Redactor(), new Redactor()];
    inTrial.learn(credentialFieldsIn(event));
    expect(JSON.stringify([inTrial.value(event), inTraffic.traffic(event)]), field).not.toContain(VALUE);
    for (const redactor of [inTrial, inTraffic]) expect(redactor.text(`got ${VALUE}`)).toBe(`got [redacted:${field}]`);
  }
});

test("in traffic a field's name is enough, and ordinary fields and canaries stay", () => {
  const redactor = new Redactor([{ name: "GIVEN", value: "given-value" }]);
  const kept = { key: VALUE.toUpperCase(), pageToken: "page0123456789abcdef", secret: "shakedown-canary-0a1b2c" };
  const secret = { password: "cat", passphrase: "correct horse", apiKey: "given-value", authorization: "Bearer x" };
  expect(redactor.traffic({ ...kept, ...secret, note: "a cat, a correct horse" })).toEqual({
    ...kept,
    password: "[redacted:password]",
    passphrase: "[redacted:passphrase]",
    apiKey: "[redacted:GIVEN]",
    authorization: "Bearer [redacted:authorization]",
    note: "a cat, a [redacted:passphrase]",
  });
});

test("one value keeps its first name", () => {
  const redactor = new Redactor();
  const first = "[redacted:accessToken]";
  expect(redactor.traffic({ accessToken: VALUE, apiKey: VALUE })).toEqual({ accessToken: first, apiKey: first });
  expect(redactor.traffic({ password: VALUE })).toEqual({ password: first });
});

test("a row of settings holds a credential beside its name", () => {
  const rows = [
    { name: "api_key", value: VALUE },
    { name: "theme", value: "solarized2dark" },
    { name: "password", value: "required" },
  ];
  expect(credentialFieldsIn({ rows })).toEqual([{ name: "api_key", value: VALUE }]);
});
