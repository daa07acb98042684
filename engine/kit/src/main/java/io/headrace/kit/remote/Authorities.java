package io.headrace.kit.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.HeadraceException;
import io.headrace.kit.IoErrors;
import io.headrace.kit.format.Utf8Input;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The certificates that a client trusts. With none, it trusts what Java does. */
public record Authorities(List<Certificate> certificates) {
    public static final String DOC = "A PEM file of the authorities to trust for TLS. Left out, they are Java's.";

    /** A mistake in the file is an {@link IllegalArgumentException} that names the key {@code ca}. */
    public static Authorities read(@Nullable Path file) {
        if (file == null) {
            return new Authorities(List.of());
        }
        try {
            String text = pemText(file);
            List<Certificate> found = List.copyOf(CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(text.getBytes(UTF_8))));
            if (found.isEmpty()) {
                throw new GeneralSecurityException();
            }
            return new Authorities(found);
        } catch (IOException e) {
            throw new IllegalArgumentException("ca: " + IoErrors.describe(e), e);
        } catch (GeneralSecurityException | HeadraceException e) {
            throw new IllegalArgumentException(
                    "ca: " + file + " holds no sound certificate. Name a PEM file that has a BEGIN CERTIFICATE line.",
                    e);
        }
    }

    /** Editors indent PEM and pasting adds no-break spaces. The JDK refuses such text, and Bouncy Castle finds nothing in it. */
    public static String pemText(Path file) throws IOException {
        return Utf8Input.readString(file).replaceAll("\\h", " ").replaceAll("(?m)^ +| +$", "");
    }

    public javax.net.ssl.TrustManager[] managers() {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate authority : certificates) {
                store.setCertificateEntry("ca" + store.size(), authority);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(certificates.isEmpty() ? null : store);
            return trust.getTrustManagers();
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public SSLContext context() {
        try {
            if (certificates.isEmpty()) {
                return SSLContext.getDefault();
            }
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, managers(), null);
            return tls;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
