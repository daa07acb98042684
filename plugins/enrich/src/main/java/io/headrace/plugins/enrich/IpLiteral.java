package io.headrace.plugins.enrich;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an IP address without ever asking DNS, which Java 17 does for any text that it cannot read as one. */
final class IpLiteral {
    /** A leading zero is refused, since some programs read it as octal. */
    private static final String OCTET = "(0|[1-9]\\d{0,2})";

    private static final String PORT = "(?::\\d{1,5})?";
    private static final String V6_WITH_ZONE = "([\\p{XDigit}:.]{2,45})(?:%[-\\w.]+)?";
    private static final Pattern V4 = Pattern.compile(String.join("\\.", OCTET, OCTET, OCTET, OCTET) + PORT);
    private static final Pattern V6 = Pattern.compile(V6_WITH_ZONE + "|\\[" + V6_WITH_ZONE + "]" + PORT);

    private IpLiteral() {}

    /** Returns null if the text is no address. A port or a zone is ignored. */
    static @Nullable InetAddress parse(String text) {
        try {
            Matcher v4 = V4.matcher(text);
            if (v4.matches()) {
                byte[] octets = new byte[4];
                for (int i = 0; i < octets.length; i++) {
                    int octet = Integer.parseInt(text, v4.start(i + 1), v4.end(i + 1), 10);
                    if (octet > 255) {
                        return null;
                    }
                    octets[i] = (byte) octet;
                }
                return InetAddress.getByAddress(octets);
            }
            Matcher v6 = V6.matcher(text);
            // The JDK takes text in brackets for an IPv6 address or for a mistake, and never for a name.
            return v6.matches() ? InetAddress.getByName("[" + v6.group(v6.start(1) < 0 ? 2 : 1) + "]") : null;
        } catch (UnknownHostException malformed) {
            return null;
        }
    }
}
