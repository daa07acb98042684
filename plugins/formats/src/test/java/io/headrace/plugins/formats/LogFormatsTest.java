package io.headrace.plugins.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.io.Documents;
import io.headrace.kit.format.Format;
import io.headrace.testkit.StageHarness;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogFormatsTest {
    private static final String ACCESS =
            "10.0.0.1 - ada [25/Dec/2026:09:30:00 +0100] \"GET /a?b=c HTTP/1.1\" 200 - \"-\" \"curl \\\"8\\\"\"";

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            grok → %{IP:ip} %{INT:n:int} %{NUMBER:x:float}(?: %{WORD:none})? → at 10.0.0.1 -7 0.50 → {"ip":"10.0.0.1","n":-7,"x":0.50}
            grok → %{SYSLOGBASE} %{GREEDYDATA:message} → Dec 25 09:30:00 web sshd[12]: Łódź → {"timestamp":"Dec 25 09:30:00","logsource":"web","program":"sshd","pid":"12","message":"Łódź"}
            regex → ^(?P<log_level>[](A-Z]+) (?<=\\s)(?<q>['"])(?<rest>.*)\\k<q> → (WARN] 'a"b' → {"log_level":"(WARN]","q":"'","rest":"a\\"b"}
            grok → %{WORD:u} to %{WORD:u} → Müller to Ada → {"u":"Müller","u_2":"Ada"}
            regex → (?<n>\\d+)|(?<n>[a-z]+) → abc → {"n":"abc"}
            logfmt → `` → a=1 msg="x \\"y\\"\\n\\u00e9" dir="C:\\x" url=/?q=1 empty= on a=2 → {"a":"1","msg":"x \\"y\\"\\né","dir":"C:\\\\x","url":"/?q=1","empty":"","on":true,"a_2":"2"}
            cef → `` → Dec 25 host CEF:0|V\\|x|P|1|100|a b|10|src=10.0.0.1 msg=a\\=b c|d\\n e= → {"prefix":"Dec 25 host","version":"0","deviceVendor":"V|x","deviceProduct":"P","deviceVersion":"1","deviceEventClassId":"100","name":"a b","severity":"10","extension":{"src":"10.0.0.1","msg":"a=b c|d\\n","e":""}}
            nginx → `` → ::1 - - [01/Jan/2027:00:00:00 +0000] "\\x16\\x03" 400 0 "-" "-" "10.0.0.2" → {"clientip":"::1","ident":null,"auth":null,"timestamp":"2027-01-01T00:00:00Z","rawrequest":"\\\\x16\\\\x03","response":400,"bytes":0,"referrer":null,"agent":null,"forwardedfor":"10.0.0.2"}
            """)
    void readsALineIntoFields(String format, String pattern, String line, String expected) throws IOException {
        assertThat(read(format, pattern, "\uFEFF" + line + "\r\n\r\n")).containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            grok → %{COMBINEDAPACHELOG} → 10.0.0.1 - - [25/Dec/2026:09:30:00 +0100] "GET / HTTP/1.1" OK 5 → column 60 on, where it has 'OK 5': expected the field response
            grok → %{NOTSPACE:n:int} → 1.5 → has '1.5' as its n, which is no int
            regex → ^(?<a>(a|aa)+)\\1b → aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa → backtrack too much
            apache → `` → 10.0.0.1 - - [31/Feb/2026:09:30:00 +0100] "GET /" 200 5 → column 15 on, where it has '31/Feb/2026
            apache → `` → site:80 10.0.0.1 - - [25/Dec/2026:09:30:00 +0100] "GET /" 200 5 → three words before the time
            apache → `` → site:80 10.0.0.1 - ada [25/Dec/2026:09:30:00 +0100] "GET /" 200 5 → three words before the time
            apache → `` → 10.0.0.1 - - [25/Dec/2026:09:30:00 +0100] "GET /" 200 5 "-" "cut → a quote to close the field agent
            logfmt → `` → `a=1\rb=2` → a carriage return alone
            logfmt → `` → just some words → at least one key=value
            cef → `` → CEF:0|V|P|1|100|name → the field name and a |
            """)
    void saysHowFarALineMatched(String format, String pattern, String line, String message) {
        assertThatThrownBy(() -> read(format, pattern, "\n" + line))
                .hasMessageStartingWith("Line 2 ")
                .hasMessageContaining(message);
    }

    @Test
    void aRepeatedGroupOnALongLineFailsOnlyThatLine() {
        assertThatThrownBy(() -> read("regex", "^(?<a>(?:a|b)*)c", "ab".repeat(200_000)))
                .hasMessageContaining("too long for a repeated group");
    }

    @Test
    void anAccessLogsTimeIsATime() {
        try (StageHarness stages = StageHarness.ofStages(
                "{type: parse, format: apache}, {type: expression, fields: {/type: \"${record:type('/timestamp')}\"}}")) {
            assertThat(stages.run(asText(ACCESS)).values()).containsExactly("""
                    {"clientip":"10.0.0.1","ident":null,"auth":"ada","timestamp":"2026-12-25T09:30:00+01:00","verb":"GET","request":"/a?b=c",\
                    "httpversion":"1.1","response":200,"bytes":null,"referrer":null,"agent":"curl \\\\\\"8\\\\\\"","type":"ZONED_DATETIME"}""");
        }
    }

    @Test
    void aDecimalsPrecisionSizesItsColumnEvenIfEveryValueIsNull() {
        try (StageHarness stages = StageHarness.ofStages(
                "{type: convert, fields: {/n: decimal}, scale: 2, precision: 10}, {type: schema-generator, format: avro}")) {
            for (String value : List.of("null", "1")) {
                assertThat(stages.run("{\"n\":" + value + "}")
                                .records()
                                .get(0)
                                .attributes()
                                .get("avroSchema"))
                        .contains("\"precision\":10", "\"scale\":2");
            }
        }
    }

    @Test
    void theParseStageMatchesAFieldOfSeveralLinesWhole() {
        try (StageHarness stages = StageHarness.ofStages(
                "{type: parse, format: grok, linePattern: '%{LOGLEVEL:level} %{GREEDYDATA:message}'}")) {
            assertThat(stages.run(asText("ERROR failed\n\n\tat A.b")).outcomes())
                    .containsExactly("{\"level\":\"ERROR\",\"message\":\"failed\\n\\n\\tat A.b\"}");
            assertThat(stages.run(asText("nothing")).outcomes()).containsExactly("PARSE_FAILED");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            format: grok → needs linePattern
            format: grok, linePattern: '%{COMBINEDAPACHLOG}' → COMBINEDAPACHELOG
            format: grok, linePattern: '%{IP:[client][ip]}' → is a nested field
            format: regex, linePattern: '(?<a>[[:alpha:]]+)' → Java does not know
            format: grok, linePattern: '%{WORD}' → names no field
            format: grok, linePattern: '%{WORD:a:date}' → is not a type
            format: regex, linePattern: '(?<a>x' → not a regular expression
            """)
    void aBadPatternIsAConfigError(String keys, String message) {
        assertThatThrownBy(() -> StageHarness.ofStages("{type: parse, " + keys + "}"))
                .hasMessageContaining(message);
    }

    private static String asText(String text) {
        return Documents.write(Map.of("text", text));
    }

    private static List<String> read(String format, String pattern, String text) throws IOException {
        return InMemory.read(Format.parse(format), text, pattern.isEmpty() ? Map.of() : Map.of("linePattern", pattern));
    }
}
