package io.headrace.kit.config;

import io.headrace.engine.Names;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where to listen: {@code host:port}, {@code [v6]:port}, or a port alone, which means loopback. */
@StandIn(after = ":0")
public record Address(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:(?:\\[([0-9A-Fa-f:.]+)]|([A-Za-z0-9._-]*)):)?(\\d{1,5})");
    private static final int MAX_PORT = 65_535;

    public static Address parse(String text) {
        Matcher match = FORM.matcher(text);
        if (text.contains("://")) {
            throw new IllegalArgumentException(
                    Names.quote(text) + " is not an address but a URL. Write only its host:port.");
        }
        if (!match.matches() || Integer.parseInt(match.group(3)) > MAX_PORT) {
            throw new IllegalArgumentException(Names.quote(text)
                    + " is not an address. Write host:port with a port up to 65535, like 127.0.0.1:8420.");
        }
        String host = match.group(1) != null ? match.group(1) : match.group(2);
        return new Address(host == null || host.isEmpty() ? "127.0.0.1" : host, Integer.parseInt(match.group(3)));
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
