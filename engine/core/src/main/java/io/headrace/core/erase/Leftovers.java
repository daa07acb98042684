package io.headrace.core.erase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Names;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.value.TextBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Looks for the texts that a condition compares with in the records that stay. It finds what no link leads to, such as a
 * copy whose original has expired, or a value in a file's path. For one thread.
 */
final class Leftovers {
    /** A quoted text. As a function's first argument it names a field or an attribute, and is not a value. */
    private static final Pattern QUOTED = Pattern.compile("(\\w\\(\\s*)?(?:'([^']*)'|\"([^\"]*)\")");

    /** Shorter texts occur in most records by chance. */
    private static final int LEAST_LENGTH = 3;

    /** One text, its UTF-8 bytes as one character each, and the number of records with it in each stream. */
    private record SoughtText(String text, String bytes, Map<String, Long> byStream) {}

    private final List<SoughtText> sought;
    private final TextBuffer content = new TextBuffer();

    Leftovers(String condition) {
        sought = quotedValues(condition)
                .filter(text -> text.length() >= LEAST_LENGTH)
                .distinct()
                .map(text -> new SoughtText(text, new String(text.getBytes(UTF_8), ISO_8859_1), new TreeMap<>()))
                .toList();
    }

    /** The texts that a condition compares with. */
    static Stream<String> quotedValues(String condition) {
        return QUOTED.matcher(condition)
                .results()
                .filter(quoted -> quoted.group(1) == null)
                .map(quoted -> quoted.group(quoted.group(2) != null ? 2 : 3));
    }

    void examine(RecordView record) {
        if (sought.isEmpty()) {
            return;
        }
        content.clear().append(record.bytes(), record.payloadOffset(), record.payloadLength());
        for (HeaderMap map : List.of(record.sharedHeaders(), record.ownHeaders())) {
            content.append(map.bytes(), map.offset(), map.length());
        }
        String bytes = new String(content.array(), 0, content.length(), ISO_8859_1);
        for (SoughtText each : sought) {
            if (bytes.contains(each.bytes())) {
                each.byStream().merge(record.stream(), 1L, Long::sum);
            }
        }
    }

    List<String> warnings() {
        return sought.stream()
                .filter(each -> !each.byStream().isEmpty())
                .map(each ->
                        "The text %s also occurs in records that stay: %s. If those must go too, erase them with another condition."
                                .formatted(
                                        Names.quote(each.text()),
                                        each.byStream().entrySet().stream()
                                                .map(found -> found.getValue() + " in " + found.getKey())
                                                .collect(Collectors.joining(", "))))
                .toList();
    }
}
