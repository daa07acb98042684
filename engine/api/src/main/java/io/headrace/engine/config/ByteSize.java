package io.headrace.engine.config;

import io.headrace.engine.Names;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number of bytes, written like {@code 512}, {@code 64KiB} or {@code 10GB}. */
public record ByteSize(long bytes) implements Comparable<ByteSize> {
    private static final Pattern FORM = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([KMGT])(I?)B|B?)");
    private static final String PREFIXES = "KMGT";

    public static ByteSize parse(String text) {
        Matcher match = FORM.matcher(text.toUpperCase(Locale.ROOT));
        if (match.matches()) {
            int power = match.group(2) == null ? 0 : PREFIXES.indexOf(match.group(2)) + 1;
            BigDecimal unit =
                    BigDecimal.valueOf("I".equals(match.group(3)) ? 1024 : 1000).pow(power);
            BigInteger bytes = new BigDecimal(match.group(1)).multiply(unit).toBigInteger();
            if (bytes.bitLength() < Long.SIZE) {
                return new ByteSize(bytes.longValue());
            }
        }
        throw new IllegalArgumentException(Names.quote(text) + " is not a size. Write it like 512KiB, 32MiB or 10GiB.");
    }

    @Override
    public int compareTo(ByteSize other) {
        return Long.compare(bytes, other.bytes);
    }

    @Override
    public String toString() {
        int power = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, PREFIXES.length());
        return power == 0 ? bytes + "B" : (bytes >> (10 * power)) + "" + PREFIXES.charAt(power - 1) + "iB";
    }
}
