package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Db;
import io.headrace.rig.Project;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The {@code columns} stage on changes, as they go to a table. */
class ComputedColumnsTest {
    private static final List<String> NUMBERS = List.of(
            "0",
            "1",
            "2",
            "3",
            "7",
            "64",
            "(-1)",
            "(-5)",
            "2.5",
            "0.25",
            "(-1.5)",
            "100.0",
            "9223372036854775807",
            "$n",
            "$r",
            "NULL");
    private static final List<String> TEXTS = List.of(
            "''",
            "'a'",
            "'Ab c '",
            "'é😀É'",
            "'12'",
            "' 3.5x'",
            "'it''s'",
            "'%b_'",
            "'[a-c]*'",
            "'*?'",
            "'a%'",
            "$s",
            "$missing");
    private static final List<String> TIMES = List.of(
            "'2024-02-29'",
            "'2023-01-01 23:59:59.250'",
            "'2000-01-01T12:00:00Z'",
            "'2021-06-07 08:09-03:30'",
            "'12:34:56'",
            "2451545.25",
            "'soon'",
            "'2023-13-01'");
    private static final List<String> OPERATORS = List.of(
            "||",
            "*",
            "/",
            "%",
            "+",
            "-",
            "<<",
            ">>",
            "&",
            "|",
            "<",
            "<=",
            ">",
            ">=",
            "=",
            "!=",
            "<>",
            "IS",
            "IS NOT",
            "LIKE",
            "GLOB",
            "NOT LIKE",
            "AND",
            "OR");
    private static final List<String> FUNCTIONS = List.of(
            "INSTR 2",
            "LENGTH 1",
            "SUBSTR 2",
            "SUBSTR 3",
            "LOWER 1",
            "UPPER 1",
            "UNICODE 1",
            "TRIM 1",
            "TRIM 2",
            "LTRIM 2",
            "RTRIM 2",
            "REPLACE 3",
            "ABS 1",
            "MAX 2",
            "MIN 3",
            "ROUND 1",
            "ROUND 2",
            "HEX 1",
            "COALESCE 3",
            "IFNULL 2",
            "NULLIF 2",
            "IFF 3",
            "LIKE 2",
            "TYPEOF 1");

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private final Random random = new Random(6);

    @Test
    void theIndicatorTurnsDeletesSoftAndAColumnThatWasNotSentStaysSo() throws IOException {
        Db replica = Db.sqlite(server.folder().resolve("replica.db"));
        server.start(
                "flows: {f: {from: s, targets: [{type: jdbc, url: 'jdbc:sqlite:replica.db', drift: true}], stages: [{type: columns, set: {",
                "  op: $Q_H_OPERATION, flag: \"$OPERATION_INDICATOR('D','U','I')\", big: '$UPPER(${text})'}}]}}");
        server.post("s?envelope=debezium&keys=id&table=t", """
                {"op":"r","after":{"id":1,"text":"a"}} {"op":"c","after":{"id":2,"text":"b"}} {"op":"c","after":{"id":3,"text":"c"}}
                {"op":"u","after":{"id":1}} {"op":"d","before":{"id":2,"text":null}} {"op":"d","before":{"id":3}} {"op":"c","after":{"id":3,"text":"d"}}""");
        replica.awaitRows(
                "SELECT id, op, flag, big, text FROM t ORDER BY id",
                "1|UPDATE|U|A|a",
                "2|DELETE|D|B|b",
                "3|INSERT|I|D|d");
    }

    @Test
    void theManualsExampleRunsOnMessagesThatAreCalledText() throws IOException {
        String stages = Files.readString(Project.ROOT.resolve("docs/reference/change-records.md"))
                .replaceFirst("(?s).*```yaml\n(stages:.*?)```.*", "$1");
        server.start("flows:", "  f:", "    from: s", "    targets: [{type: stream, stream: out}]", stages.indent(4));
        server.post("s?envelope=debezium&format=text", "{\"op\":\"c\",\"after\":{\"name\":\"a\",\"order id\":7}}");
        server.settle("f");
        assertThat(server.values("out"))
                .containsExactly("{\"name\":\"a\",\"order id\":7,\"op\":\"INSERT\",\"flag\":\"I\",\"label\":\"A #7\"}");
    }

    /** Operators are left unbracketed half the time, so that precedence is tried too. */
    private String expression(int depth) {
        String call = pick(FUNCTIONS);
        return switch (depth == 0 ? random.nextInt(2) : random.nextInt(13)) {
            case 0 -> pick(NUMBERS);
            case 1 -> pick(TEXTS);
            case 2, 3 -> expression(depth - 1) + " " + pick(OPERATORS) + " " + expression(depth - 1);
            case 4, 5 -> "(" + expression(depth - 1) + " " + pick(OPERATORS) + " " + expression(depth - 1) + ")";
            case 6 -> pick(List.of("(NOT ", "(- ", "(~ ")) + expression(depth - 1) + ")";
            case 7 ->
                "(" + expression(depth - 1) + pick(List.of(" IN (", " NOT IN (")) + list(1 + random.nextInt(2), depth)
                        + "))";
            case 8 ->
                "CASE " + (random.nextBoolean() ? "" : expression(depth - 1)) + " WHEN " + expression(depth - 1)
                        + " THEN " + expression(0)
                        + (random.nextBoolean() ? "" : " WHEN 1 THEN 'one' ELSE " + expression(0)) + " END";
            case 9 ->
                pick(List.of(
                                "$DATE(",
                                "$TIME(",
                                "$DATETIME(",
                                "$JULIANDAY(",
                                "$STRFTIME('%d %H %f %j %J %m %M %s %S %w %W %Y %%', "))
                        + pick(TIMES) + ")";
            case 10 -> "(" + expression(0) + " BETWEEN " + expression(0) + " AND " + expression(0) + ")";
            default -> "$" + call.replaceFirst(" .*", "(") + list(call.charAt(call.length() - 1) - '0', depth) + ")";
        };
    }

    private String list(int count, int depth) {
        return Stream.generate(() -> expression(depth - 1)).limit(count).collect(Collectors.joining(", "));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
