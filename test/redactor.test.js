import { expect, test } from "vitest";
import { credentialFieldsIn } from "../dist/src/engine/secrets/fields.js";
import { Redactor } from "../dist/src/engine/secrets/redactor.js";
import { RunRedactor } from "../dist/src/engine/trial/run-redactor.js";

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

/** A server's result as a trial and as a recording keep it, with the labels left out. */
function kept(result) {
  const event = { kind: "received", message: { result } };
  return [new RunRedactor().event(event, { calls: [] }), new Redactor().traffic(event)].map(({ message }) =>
    JSON.parse(JSON.stringify(message.result).replace(/\[redacted:[^\]]*\]/g, "X")),
  );
}

test.each([
  [
    { password: "cat", text: '{"password":"cat"} a cat' },
    { password: "X", text: '{"password":"X"} a cat' },
  ],
  [
    { password: "correct horse", text: "a correct horse" },
    { password: "X", text: "a X" },
  ],
  [
    { authorization: "approved", status: "approved" },
    { authorization: "X", status: "approved" },
  ],
  [{ cookies: [{ name: "sid", value: "madeup-cookie" }] }, { cookies: [{ name: "sid", value: "X" }] }],
  [{ botToken: "madeup-without-digits" }, { botToken: "X" }],
  [{ text: `git+https://${VALUE}@git.invalid/a` }, { text: "git+https://X@git.invalid/a" }],
  [{ text: `app:${VALUE}@/db app:${VALUE}2@(h:1)/db` }, { text: "app:X@/db app:X@(h:1)/db" }],
  [
    {
      headers: [
        ["authorization", `Token ${VALUE}`],
        ["cookie", `sid=2${VALUE.toUpperCase()}`],
      ],
      text: `2${VALUE.toUpperCase()}`,
    },
    {
      headers: [
        ["authorization", "Token X"],
        ["cookie", "X"],
      ],
      text: "X",
    },
  ],
  [
    { apiKeys: [VALUE], tokens: [`${VALUE}1`], pwd: `${VALUE}2`, webhookUrl: `https://chat.invalid/in/${VALUE}3` },
    { apiKeys: ["X"], tokens: ["X"], pwd: "X", webhookUrl: "X" },
  ],
  [{ text: `**Token:** ${VALUE} and **apiKey**: ${VALUE}2` }, { text: "**Token:** X and **apiKey**: X" }],
  [{ text: `curl -s -u ada:${VALUE} api.invalid` }, { text: "curl -s -u ada:X api.invalid" }],
  [{ text: "password=cat,ssl=true" }, { text: "password=X,ssl=true" }],
  [{ text: `POST /?access_token=${VALUE}&page=2` }, { text: "POST /?access_token=X&page=2" }],
])("a trial and a recording hide the same of %j", (result, hidden) => {
  expect(kept(result)).toEqual([hidden, hidden]);
});

test.each([
  { password: "is required", apiKey: "********", secret: "none", privateKey: "<your key>", accessToken: "expired" },
  {
    tokens: ["internationalization"],
    pwd: "/home/ada/project2026",
    pass: "passed",
    webhookUrl: "https://a.invalid/v2",
  },
  { errors: { password: ["ist erforderlich"] } },
  { isError: true, text: '{"password": "obligatoire"}' },
  { required: ["apiKey", "s3Bucket"], rows: [["password", "reset"]], text: "import:@/lib/a see:me@(home)" },
  { token: "USDC", nextPageToken: VALUE, progressToken: VALUE },
  { inputSchema: { dependentRequired: { password: ["username"] } } },
  {
    text: "Basic information. The password: unchanged. ssh://git@git.invalid https://git.invalid/hooks/useVeryLongCallback.ts",
  },
])("a trial and a recording both leave %j", (result) => {
  expect(kept(result)).toEqual([result, result]);
});

test("what a client gives as its password is one, whatever it reads like", () => {
  expect(new Redactor().traffic({ password: "not required" }, "client")).toEqual({ password: "[redacted:password]" });
});

test("no value is forgotten, however many come after it, and each has a label of its own", () => {
  const redactor = new Redactor();
  const keys = Array.from({ length: 5000 }, (_, index) => `${VALUE}-${index}-end`);
  const labels = keys.map((apiKey) => redactor.traffic({ apiKey }).apiKey);
  expect(labels.slice(0, 2)).toEqual(["[redacted:apiKey]", "[redacted:apiKey#2]"]);
  expect(new Set(labels).size).toBe(keys.length);
  expect(redactor.text(keys.join(" "))).toBe(labels.join(" "));
});

test("secrets that overlap are both hidden whole, and a redacted URL is not redacted again", () => {
  const redactor = new Redactor([
    { name: "A", value: "madeup-shared" },
    { name: "B", value: "shared-ending" },
  ]);
  expect(redactor.text("madeup-shared-ending")).toBe("[redacted:A][redacted:B]");
  expect(redactor.text("https://madeup-shared@host")).toBe("https://[redacted:A]@host");
  expect(redactor.text("https://madeup-shared:pass@host")).toBe("https://[redacted:A]:[redacted:URL password]@host");
});

test("a key that resembles a call's token is hidden, and so is a field of megabytes", () => {
  const result = { apiKey: "AbzQxKpRt7Hh2Sk9wQ", token: "ab".repeat(4_000_000), password: "a".repeat(8_000_000) };
  const hidden = { apiKey: "X", token: "X", password: "X" };
  expect(kept(result)).toEqual([hidden, hidden]);
  const tokens = { apiKey: "key-zqabcde0000c001", secret: "ZQABCDE0000C001", password: "Zqabcde0000s000" };
  expect(kept(tokens)).toEqual([tokens, tokens]);
});
