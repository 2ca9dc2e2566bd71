// A certificate authority for one run. Its key cannot be exported and is never written down.
import "reflect-metadata";
import { KeyObject, randomBytes, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import * as x509 from "@peculiar/x509";

const KEY = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;
const crypto = webcrypto as unknown as Parameters<typeof x509.X509CertificateGenerator.create>[1];

type Keys = x509.X509CertificateCreateSelfSignedParams["keys"];

const newKeys = async (exportable: boolean): Promise<Keys> =>
  (await webcrypto.subtle.generateKey(KEY, exportable, ["sign", "verify"])) as Keys;

const common = (): { serialNumber: string; notBefore: Date; notAfter: Date; signingAlgorithm: typeof KEY } => ({
  serialNumber: `01${randomBytes(12).toString("hex")}`,
  notBefore: new Date(Date.now() - DAY_MS),
  notAfter: new Date(Date.now() + 7 * DAY_MS),
  signingAlgorithm: KEY,
});

/** Python 3.13 insists on key identifiers and key usages. */
export class CertificateAuthority {
  private readonly contexts = new Map<string, Promise<SecureContext>>();

  private constructor(
    private readonly own: x509.X509Certificate,
    private readonly keys: Keys,
    private readonly serverKeys: Keys,
  ) {}

  static async create(): Promise<CertificateAuthority> {
    const [keys, serverKeys] = await Promise.all([newKeys(false), newKeys(true)]);
    const extensions = [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey, false, crypto),
    ];
    const name = "CN=Shakedown stand-in authority";
    const own = await x509.X509CertificateGenerator.createSelfSigned({ ...common(), name, keys, extensions }, crypto);
    return new CertificateAuthority(own, keys, serverKeys);
  }

  get pem(): string {
    return `${this.own.toString("pem")}\n`;
  }

  contextFor(host: string): Promise<SecureContext> {
    const context = this.contexts.get(host) ?? this.issue(host);
    this.contexts.set(host, context);
    return context;
  }

  private async issue(host: string): Promise<SecureContext> {
    const extensions = [
      new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? "ip" : "dns", value: host }]),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      await x509.AuthorityKeyIdentifierExtension.create(this.keys.publicKey, false, crypto),
    ];
    const signed = { issuer: this.own.subject, signingKey: this.keys.privateKey, publicKey: this.serverKeys.publicKey };
    const certificate = await x509.X509CertificateGenerator.create(
      { ...common(), ...signed, subject: "CN=Shakedown stand-in", extensions },
      crypto,
    );
    const key = KeyObject.from(this.serverKeys.privateKey as webcrypto.CryptoKey).export({
      type: "pkcs8",
      format: "pem",
    });
    return createSecureContext({ cert: certificate.toString("pem"), key });
  }
}
