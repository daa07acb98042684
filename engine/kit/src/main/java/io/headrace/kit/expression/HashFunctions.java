package io.headrace.kit.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.value.Value;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** {@code hash:}. Each gives lower-case hexadecimal digits, and null for null. */
final class HashFunctions {
    private static final Map<String, String> ALGORITHMS =
            Map.of("md5", "MD5", "sha1", "SHA-1", "sha256", "SHA-256", "sha512", "SHA-512");
    private static final String HMAC = "HmacSHA256";

    @FunctionalInterface
    private interface Hasher {
        byte[] hash(byte[] input) throws GeneralSecurityException;
    }

    private HashFunctions() {}

    static void addTo(Library library) {
        ALGORITHMS.forEach((name, algorithm) -> library.add(
                "hash:" + name + "(value)",
                call -> hex(
                        call.value(0),
                        input -> MessageDigest.getInstance(algorithm).digest(input))));
        library.add(
                "hash:hmacSha256(value, key)",
                call -> hex(call.value(0), input -> {
                    if (call.string(1).isEmpty()) {
                        throw new IllegalArgumentException(
                                "the key of hash:hmacSha256 is empty. Give it a secret, for example with env:get.");
                    }
                    Mac mac = Mac.getInstance(HMAC);
                    mac.init(new SecretKeySpec(bytesOf(call.value(1)), HMAC));
                    return mac.doFinal(input);
                }));
    }

    private static @Nullable String hex(Value value, Hasher hasher) {
        try {
            return value.isNull() ? null : HexFormat.of().formatHex(hasher.hash(bytesOf(value)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM lacks the algorithm: " + e.getMessage(), e);
        }
    }

    private static byte[] bytesOf(Value value) {
        return !value.isContainer() && value.object() instanceof byte[] bytes
                ? bytes
                : value.stringAsWritten().getBytes(UTF_8);
    }
}
