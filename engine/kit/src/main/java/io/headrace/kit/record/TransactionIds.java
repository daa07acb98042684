package io.headrace.kit.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;

/** Turns another product's transaction id into the 32 hexadecimal digits of {@code Q_H_TRANSACTION_ID}. */
public final class TransactionIds {
    private static final int DIGITS = 32;
    private static final Pattern HEX_ID = Pattern.compile("\\p{XDigit}{1,32}");

    private TransactionIds() {}

    public static String of(long number) {
        return padded(Long.toHexString(number));
    }

    /** Any id that is no number of 128 bits, such as a GTID, is hashed to one. */
    public static String of(String text) {
        return padded(
                HEX_ID.matcher(text).matches()
                        ? text.toLowerCase(Locale.ROOT)
                        : UUID.nameUUIDFromBytes(text.getBytes(UTF_8))
                                .toString()
                                .replace("-", ""));
    }

    private static String padded(String digits) {
        return "0".repeat(DIGITS - digits.length()) + digits;
    }
}
