package io.headrace.plugins.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Documents;
import io.headrace.kit.IoErrors;
import io.headrace.kit.remote.Authorities;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The signed claim with which OAuth's JWT bearer flow logs in. */
final class JwtAssertion {
    /** Salesforce's documentation has an assertion expire within three minutes. */
    private static final Duration LIFETIME = Duration.ofMinutes(3);

    private static final Pattern PKCS8 = Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)-----END");

    private JwtAssertion() {}

    static String sign(Org org, Path keyFile, Instant now) {
        String host = org.url().host();
        boolean isSandbox =
                host.equals("test.salesforce.com") || host.contains(".sandbox.") || host.contains(".scratch.");
        Map<String, Object> claims = Documents.object(
                "iss", org.clientId(),
                "sub", requireNonNull(org.user()),
                "aud", isSandbox ? "https://test.salesforce.com" : "https://login.salesforce.com",
                "exp", now.plus(LIFETIME).getEpochSecond());
        String signed = encode("{\"alg\":\"RS256\"}".getBytes(UTF_8)) + "."
                + encode(Documents.write(claims).getBytes(UTF_8));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(readKey(keyFile));
            signature.update(signed.getBytes(UTF_8));
            return signed + "." + encode(signature.sign());
        } catch (GeneralSecurityException e) {
            throw unfit(keyFile);
        }
    }

    /** A mistake is an {@link IllegalArgumentException} that names the setting, and quotes nothing of the file. */
    static PrivateKey readKey(Path file) {
        try {
            Matcher pem = PKCS8.matcher(Authorities.pemText(file));
            byte[] key = Base64.getMimeDecoder().decode(pem.find() ? pem.group(1) : "");
            return KeyFactory.getInstance("RSA").generatePrivate(new PKCS8EncodedKeySpec(key));
        } catch (IOException e) {
            throw new IllegalArgumentException("privateKey: " + IoErrors.describe(e), e);
        } catch (GeneralSecurityException | IllegalArgumentException | HeadraceException e) {
            throw unfit(file);
        }
    }

    private static IllegalArgumentException unfit(Path file) {
        return new IllegalArgumentException("privateKey: " + file
                + " holds no unencrypted RSA key in PKCS #8. Convert the key with 'openssl pkcs8 -topk8 -nocrypt'.");
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
