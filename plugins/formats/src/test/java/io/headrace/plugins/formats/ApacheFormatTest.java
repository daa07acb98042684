package io.headrace.plugins.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Documents;
import io.headrace.kit.format.Format;
import io.headrace.testkit.StageHarness;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The access log's reader works on bytes, so a regular expression and the JDK's parsers say what it should find. */
class ApacheFormatTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String GOOD =
            "10.0.0.1 - ada [25/Dec/2026:09:30:00 +0100] \"GET /é?b=c HTTP/1.1\" 200 512 \"-\" \"curl \\\"8\\\"\"";
    private static final String QUOTED = "\"((?:[^\"\\\\]|\\\\.)*+)\"";
    private static final Pattern LINE = Pattern.compile("([^ ]*+) ([^ ]*+) (?>(.*?) \\[)(?>(.*?)] )" + QUOTED
            + "[ \t]*+([^ \t]++)[ \t]*+([^ \t]++)" + ("(?:[ \t]*+" + QUOTED + ")?").repeat(3) + "[ \t]*");
    private static final Pattern REQUEST = Pattern.compile("([A-Z-]++) (.+?)(?: HTTP/([\\d.]++))?");
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("dd/MMM/uuuu:HH:mm:ss xx", Locale.ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);

    /** Each damaged line follows a good one, whose day the reader remembers. */
    @Test
    void agreesWithARegularExpressionOnDamagedLines() throws IOException {
        Random random = new Random(1);
        String marks = " \t\"\\[]-+:/.0269AHé";
        int accepted = 0;
        for (int round = 0; round < 10_000; round++) {
            StringBuilder line = new StringBuilder(GOOD);
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(line.length());
                String mark = random.nextInt(4) == 0 ? "" : "" + marks.charAt(random.nextInt(marks.length()));
                line.replace(at, at + random.nextInt(random.nextInt(20) == 0 ? 20 : 2), mark);
            }
            String expected = expected(line.toString());
            String both = GOOD + "\n" + line;
            if (expected.isEmpty()) {
                assertThatThrownBy(() -> read(both), "%s", line)
                        .isInstanceOf(HeadraceException.class)
                        .hasMessageStartingWith("Line 2 does not match");
            } else {
                assertThat(read(both)).as("%s", line).containsExactly(expected(GOOD), expected);
                accepted++;
            }
        }
        assertThat(accepted).isBetween(2000, 8000);
    }

    /** The stage keeps one parser for text that is one plain line, and opens a decoder for any other. */
    @ParameterizedTest
    @ValueSource(strings = {GOOD, GOOD + "\r", GOOD + "\n", "\uFEFF" + GOOD, "\n" + GOOD, GOOD + " x", " ", ""})
    void theParseStageGivesTheSameWithAndWithoutADecoder(String text) {
        String type = "{type: expression, fields: {/type: \"${record:type('/log/timestamp')}\"}}";
        String input = Documents.write(Map.of("text", text));
        try (StageHarness stage = StageHarness.ofStages("{type: parse, format: apache, into: /log}, " + type)) {
            List<String> first = stage.run(input).outcomes();
            String line = text.replace("\uFEFF", "").strip();
            assertThat(first)
                    .containsExactly(
                            line.equals(GOOD)
                                    ? input.replaceFirst("}$", "") + ",\"log\":" + expected(GOOD)
                                            + ",\"type\":\"ZONED_DATETIME\"}"
                                    : "PARSE_FAILED");
            assertThat(stage.run(input).outcomes()).isEqualTo(first);
        }
    }

    private static List<String> read(String text) throws IOException {
        return InMemory.read(Format.parse("apache"), text, Map.of());
    }

    /** The line's JSON, or nothing if it is no line of an access log. */
    private static String expected(String text) {
        Matcher line = LINE.matcher(text);
        if (!line.matches() || line.group(3).startsWith("- ")) {
            return "";
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        try {
            fields.put("clientip", line.group(1));
            fields.put("ident", orNull(line.group(2)));
            fields.put("auth", orNull(line.group(3)));
            fields.put(
                    "timestamp",
                    DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(OffsetDateTime.parse(line.group(4), TIME)));
            Matcher request = REQUEST.matcher(line.group(5));
            if (request.matches()) {
                fields.put("verb", request.group(1));
                fields.put("request", request.group(2));
                fields.put("httpversion", request.group(3));
            } else {
                fields.put("rawrequest", line.group(5));
            }
            fields.put("response", line.group(6).equals("-") ? null : Long.valueOf(line.group(6)));
            fields.put("bytes", line.group(7).equals("-") ? null : Long.valueOf(line.group(7)));
        } catch (DateTimeException | NumberFormatException e) {
            return "";
        }
        List<String> quoted = List.of("referrer", "agent", "forwardedfor");
        for (int i = 0; i < quoted.size() && line.group(8 + i) != null; i++) {
            fields.put(quoted.get(i), orNull(line.group(8 + i)));
        }
        return JSON.valueToTree(fields).toString();
    }

    private static String orNull(String text) {
        return text.equals("-") ? null : text;
    }
}
