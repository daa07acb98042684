package io.headrace.plugins.formats.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The named patterns of two libraries, which are read on first use. Where both have a name, java-grok's counts, because
 * stored configs rely on its field names. A library's pattern refers to that library's others.
 */
final class GrokPatterns {
    /** A pattern's text, and the library that its references are to. */
    record Definition(String regex, GrokPatterns library) {}

    private static final Pattern DEFINITION = Pattern.compile("(?m)^(\\w+)[ \\t]+(.*?)\\r?$");

    /** The files are written for Oniguruma, and Java reads these parts differently or not at all. The last is a slip in java-grok. */
    private static final Map<String, String> RESPELLINGS = Map.of(
            "\\h", "[0-9A-Fa-f]",
            "(?<={ )", "(?<=\\{ )",
            " {%{", " \\{%{",
            ".?*", ".*",
            "_DISABLE_HOST_CHECK|", "_DISABLE_HOST_CHECK}|");

    private static final GrokPatterns JAVA_GROK =
            new GrokPatterns("patterns java linux-syslog ruby haproxy firewalls nagios postfix");
    private static final GrokPatterns OPENSEARCH = new GrokPatterns(
            "grok-patterns aws bacula bind bro exim firewalls haproxy java junos linux-syslog maven mcollective-patterns"
                    + " mongodb nagios postgresql rails redis ruby squid");

    /** Logstash's later names for the same. */
    private static final Map<String, String> ALIASES =
            Map.of("HTTPD_COMMONLOG", "COMMONAPACHELOG", "HTTPD_COMBINEDLOG", "COMBINEDAPACHELOG");

    private final Map<String, String> byName = new HashMap<>();

    /**
     * Both libraries keep their files in {@code /patterns}, many under the same names. The first file is one that only this
     * library has, and the rest are read from beside it. Where two files define a name, the first counts.
     */
    private GrokPatterns(String fileNames) {
        String[] files = fileNames.split(" ", -1);
        String first = requireNonNull(GrokPatterns.class.getResource("/patterns/" + files[0]), files[0])
                .toString();
        String folder = first.substring(0, first.length() - files[0].length());
        for (String file : files) {
            try (InputStream in = URI.create(folder + file).toURL().openStream()) {
                DEFINITION
                        .matcher(new String(in.readAllBytes(), UTF_8))
                        .results()
                        .forEach(found -> byName.putIfAbsent(found.group(1), respelt(found.group(2))));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** {@code within} is the library of the pattern that refers to the name, or null for a user's pattern. */
    static @Nullable Definition find(String name, @Nullable GrokPatterns within) {
        String known = ALIASES.getOrDefault(name, name);
        GrokPatterns library = within != null && within.byName.containsKey(known)
                ? within
                : JAVA_GROK.byName.containsKey(known) ? JAVA_GROK : OPENSEARCH;
        String regex = library.byName.get(known);
        return regex == null ? null : new Definition(regex, library);
    }

    static SortedSet<String> names() {
        SortedSet<String> names = new TreeSet<>(ALIASES.keySet());
        names.addAll(JAVA_GROK.byName.keySet());
        names.addAll(OPENSEARCH.byName.keySet());
        return names;
    }

    private static String respelt(String regex) {
        String java = regex;
        for (Map.Entry<String, String> part : RESPELLINGS.entrySet()) {
            java = java.replace(part.getKey(), part.getValue());
        }
        return java;
    }
}
