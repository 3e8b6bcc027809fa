import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import {
  AuthorityKeyIdentifierExtension,
  BasicConstraintsExtension,
  ExtendedKeyUsage,
  ExtendedKeyUsageExtension,
  KeyUsageFlags,
  KeyUsagesExtension,
  SubjectAlternativeNameExtension,
  SubjectKeyIdentifierExtension,
  X509CertificateGenerator,
} from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const NAME = "CN=mcp-crosscheck stand-in";
/** Wide, because a recording is replayed with the clock moved. */
const VALIDITY = { notBefore: new Date("2000-01-01"), notAfter: new Date("2100-01-01") };

export interface Authority {
  /** In PEM. */
  certificate: string;
  issue(host: string): Promise<{ key: string; cert: string }>;
}

/** A certificate authority for one run. Its key cannot be exported, and so ends with this process. */
export async function newAuthority(): Promise<Authority> {
  const newKeys = (extractable: boolean): Promise<webcrypto.CryptoKeyPair> =>
    webcrypto.subtle.generateKey(ALGORITHM, extractable, ["sign", "verify"]);
  const [keys, hostKeys] = await Promise.all([newKeys(false), newKeys(true)]);
  const root = await X509CertificateGenerator.createSelfSigned({
    ...VALIDITY,
    name: NAME,
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new BasicConstraintsExtension(true, 0, true),
      new KeyUsagesExtension(KeyUsageFlags.keyCertSign, true),
      await SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  const key = KeyObject.from(hostKeys.privateKey).export({ type: "pkcs8", format: "pem" }).toString();
  return {
    certificate: root.toString("pem"),
    async issue(host) {
      const leaf = await X509CertificateGenerator.create({
        ...VALIDITY,
        subject: "CN=stand-in",
        issuer: NAME,
        publicKey: hostKeys.publicKey,
        signingKey: keys.privateKey,
        signingAlgorithm: ALGORITHM,
        extensions: [
          new SubjectAlternativeNameExtension([{ type: isIP(host) ? "ip" : "dns", value: host }]),
          new ExtendedKeyUsageExtension([ExtendedKeyUsage.serverAuth]),
          // Python 3.13 refuses a certificate without one.
          await AuthorityKeyIdentifierExtension.create(keys.publicKey),
        ],
      });
      return { key, cert: leaf.toString("pem") };
    },
  };
}
