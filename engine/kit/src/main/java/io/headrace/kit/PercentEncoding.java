package io.headrace.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.function.IntPredicate;

/** Keeps a record's text from being taken for the syntax of a URL or a header. */
public final class PercentEncoding {
    private PercentEncoding() {}

    /** Encodes all but letters, digits and {@code -._~}. */
    public static String forUrl(String text) {
        return encode(text, c -> Character.isLetterOrDigit(c) || "-._~".indexOf(c) >= 0);
    }

    /** Encodes control characters and whatever is not ASCII. */
    public static String forHeader(String text) {
        return encode(text, c -> c >= ' ' && c < 0x7F);
    }

    private static String encode(String text, IntPredicate isKept) {
        StringBuilder out = new StringBuilder();
        for (byte b : text.getBytes(UTF_8)) {
            if (b > 0 && isKept.test(b)) {
                out.append((char) b);
            } else {
                out.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
            }
        }
        return out.toString();
    }
}
