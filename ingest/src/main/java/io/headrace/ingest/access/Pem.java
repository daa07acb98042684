package io.headrace.ingest.access;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.Secret;
import io.headrace.kit.IoErrors;
import io.headrace.kit.remote.Authorities;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.jspecify.annotations.Nullable;

/** Reads certificates and keys from PEM files. A mistake is an {@link IllegalArgumentException} that names the file and never shows a key. */
public final class Pem {
    private Pem() {}

    /** A private key with its certificate first, then the certificates that vouch for that. */
    public record Identity(PrivateKey key, List<X509Certificate> chain) {
        @Override
        public String toString() {
            return chain.get(0).getSubjectX500Principal().toString();
        }
    }

    public static List<X509Certificate> certificates(Path file) {
        List<X509Certificate> found = new ArrayList<>();
        try {
            for (Object each : objects(file)) {
                if (each instanceof X509CertificateHolder holder) {
                    found.add(new JcaX509CertificateConverter().getCertificate(holder));
                }
            }
        } catch (CertificateException e) {
            throw new IllegalArgumentException(file + " holds a damaged certificate. Export it again.", e);
        }
        if (found.isEmpty()) {
            throw new IllegalArgumentException(
                    file + " holds no certificate. Name a PEM file that has a BEGIN CERTIFICATE line.");
        }
        return found;
    }

    public static String text(X509Certificate certificate) {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter pem = new JcaPEMWriter(text)) {
            pem.writeObject(certificate);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** The two files may be one. */
    public static Identity identity(Path certificateFile, Path keyFile, @Nullable Secret password) {
        List<X509Certificate> chain = certificates(certificateFile);
        PublicKey expected = chain.get(0).getPublicKey();
        byte[] encoded = key(keyFile, password);
        try {
            PrivateKey key =
                    KeyFactory.getInstance(expected.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(encoded));
            if (match(key, expected)) {
                return new Identity(key, chain);
            }
        } catch (GeneralSecurityException ofAnotherKind) {
            throw mismatch(certificateFile, keyFile);
        }
        throw mismatch(certificateFile, keyFile);
    }

    /** The file's first private key, as PKCS #8. */
    private static byte[] key(Path file, @Nullable Secret password) {
        try {
            for (Object each : objects(file)) {
                if (each instanceof PrivateKeyInfo key) {
                    return key.getEncoded();
                }
                if (each instanceof PEMKeyPair pair) {
                    return pair.getPrivateKeyInfo().getEncoded();
                }
                if (each instanceof PEMEncryptedKeyPair || each instanceof PKCS8EncryptedPrivateKeyInfo) {
                    if (password == null) {
                        throw new IllegalArgumentException(
                                file + " is encrypted. Set keyPassword, or decrypt it with 'openssl pkey'.");
                    }
                    return decrypt(each, password.reveal().toCharArray()).getEncoded();
                }
            }
        } catch (IOException | PKCSException | OperatorCreationException e) {
            throw new IllegalArgumentException(file + " cannot be decrypted. Check keyPassword.", e);
        }
        throw new IllegalArgumentException(
                file + " holds no private key. Name a PEM file that has a BEGIN PRIVATE KEY line.");
    }

    private static PrivateKeyInfo decrypt(Object key, char[] password)
            throws IOException, PKCSException, OperatorCreationException {
        Provider ciphers = new BouncyCastleProvider();
        return key instanceof PEMEncryptedKeyPair pair
                ? pair.decryptKeyPair(new JcePEMDecryptorProviderBuilder()
                                .setProvider(ciphers)
                                .build(password))
                        .getPrivateKeyInfo()
                : ((PKCS8EncryptedPrivateKeyInfo) key)
                        .decryptPrivateKeyInfo(new JceOpenSSLPKCS8DecryptorProviderBuilder()
                                .setProvider(ciphers)
                                .build(password));
    }

    private static boolean match(PrivateKey key, PublicKey expected) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (expected.getAlgorithm()) {
                    case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> expected.getAlgorithm();
                });
        signature.initSign(key);
        signature.update((byte) 1);
        byte[] signed = signature.sign();
        signature.initVerify(expected);
        signature.update((byte) 1);
        return signature.verify(signed);
    }

    private static List<Object> objects(Path file) {
        String text;
        try {
            text = Authorities.pemText(file);
        } catch (IOException | HeadraceException e) {
            throw new IllegalArgumentException(
                    e instanceof FileSystemException
                            ? IoErrors.describe(e)
                            : file + " cannot be read as text. Name a PEM file.",
                    e);
        }
        List<Object> objects = new ArrayList<>();
        try (PEMParser parser = new PEMParser(new StringReader(text))) {
            for (Object each = parser.readObject(); each != null; each = parser.readObject()) {
                objects.add(each);
            }
        } catch (IOException | RuntimeException e) {
            throw new IllegalArgumentException(file + " is cut off, or is not sound PEM. Copy it again.", e);
        }
        return objects;
    }

    private static IllegalArgumentException mismatch(Path certificateFile, Path keyFile) {
        return new IllegalArgumentException(keyFile + " is not the key of the first certificate in " + certificateFile
                + ". Name the key that it was made with, and put the server's own certificate first.");
    }
}
