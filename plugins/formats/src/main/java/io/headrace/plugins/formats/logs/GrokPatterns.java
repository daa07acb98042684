package io.headrace.plugins.formats.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The named patterns of the java-grok library. They are read on first use. */
final class GrokPatterns {
    /** Where two files define a name, the first counts. */
    private static final List<String> FILES =
            List.of("patterns", "java", "linux-syslog", "ruby", "haproxy", "firewalls", "nagios", "postfix");

    private static final Pattern DEFINITION = Pattern.compile("(?m)^(\\w+)[ \\t]+(.*?)\\r?$");

    static final Map<String, String> BY_NAME = load();

    private GrokPatterns() {}

    private static Map<String, String> load() {
        Map<String, String> patterns = new HashMap<>();
        for (String file : FILES) {
            try (InputStream in = requireNonNull(GrokPatterns.class.getResourceAsStream("/patterns/" + file), file)) {
                DEFINITION
                        .matcher(new String(in.readAllBytes(), UTF_8))
                        .results()
                        .forEach(found -> patterns.putIfAbsent(found.group(1), found.group(2)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        patterns.putIfAbsent("HTTPD_COMMONLOG", "%{COMMONAPACHELOG}"); // Logstash's later names for the same.
        patterns.putIfAbsent("HTTPD_COMBINEDLOG", "%{COMBINEDAPACHELOG}");
        return Map.copyOf(patterns);
    }
}
