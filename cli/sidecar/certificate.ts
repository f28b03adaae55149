import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

const commonName = '2.5.4.3';
/** What RFC 5280 gives a certificate that is not meant to expire. */
const never = new Date('9999-12-31T23:59:59Z');

/** A key and a self-signed certificate in PEM. The hub trusts it by its fingerprint alone, so it names no host. */
export async function makeCertificate(): Promise<{ key: string; cert: string }> {
  // Loaded here, since only a sidecar's first start needs them.
  const [x509, { AsnConvert }] = await Promise.all([import('@peculiar/asn1-x509'), import('@peculiar/asn1-schema')]);
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const keyInfo = AsnConvert.parse(publicKey.export({ type: 'spki', format: 'der' }), x509.SubjectPublicKeyInfo);
  const value = new x509.AttributeValue({ utf8String: 'notify sidecar' });
  const name = new x509.Name([
    new x509.RelativeDistinguishedName([new x509.AttributeTypeAndValue({ type: commonName, value })]),
  ]);
  const tbsCertificate = new x509.TBSCertificate({
    version: x509.Version.v3,
    serialNumber: Uint8Array.of(1).buffer,
    signature: keyInfo.algorithm,
    issuer: name,
    subject: name,
    validity: new x509.Validity({ notBefore: new Date(), notAfter: never }),
    subjectPublicKeyInfo: keyInfo,
  });
  const signature = sign(null, new Uint8Array(AsnConvert.serialize(tbsCertificate)), privateKey);
  const certificate = new x509.Certificate({
    tbsCertificate,
    signatureAlgorithm: keyInfo.algorithm,
    signatureValue: Uint8Array.from(signature).buffer,
  });
  return {
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
    cert: new X509Certificate(new Uint8Array(AsnConvert.serialize(certificate))).toString(),
  };
}
