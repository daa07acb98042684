package io.headrace.plugins.stages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.plugins.stages.columns.ColumnExpression;
import io.headrace.plugins.stages.columns.ColumnRow;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnsTest {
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

    private final Random random = new Random(6);

    private static Object evaluate(String expression) {
        ColumnRow row = new ColumnRow();
        row.begin(new FlowRecord(Route.NONE)
                .loadJson(1, 0, "s", "http", "{\"n\":42,\"r\":0.5,\"s\":\"Row\"}".getBytes(UTF_8)));
        return row.evaluate(ColumnExpression.parse(expression)).object();
    }

    @Test
    void agreesWithSqlite() throws SQLException {
        List<String> differences = new ArrayList<>();
        try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite::memory:");
                Statement statement = sqlite.createStatement()) {
            for (int i = 0; i < 20_000; i++) {
                String ours = expression(3);
                String theirs = ours.replace("$n", "42")
                        .replace("$r", "0.5")
                        .replace("$s", "'Row'")
                        .replace("$missing", "NULL")
                        .replace("$IFF", "iif")
                        .replace("$", "");
                Object expected;
                try (ResultSet result = statement.executeQuery("SELECT " + theirs)) {
                    expected = result.getObject(1) instanceof Integer small ? Long.valueOf(small) : result.getObject(1);
                } catch (SQLException overflow) {
                    assertThat(overflow.getMessage()).contains("overflow");
                    continue;
                }
                Object found = evaluate(ours);
                if (!Objects.equals(found, expected)
                        && !(found instanceof Double left
                                && expected instanceof Double right
                                && left.doubleValue() == right.doubleValue())) {
                    differences.add(ours + " is " + found + ", not " + expected);
                }
            }
        }
        assertThat(differences.stream()
                        .sorted(Comparator.comparing(String::length))
                        .limit(12))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            $REPLACE_CHARS('abcde', 'abcd', '123')                      ; 1231e
            $REPLACE_PREFIX('abab', 'ab', 'x') || $REMOVE_SUFFIX('abab', 'ab') ; xabab
            $REPLACE_SUFFIX('abab', 'ab', 'x') || $REMOVE_PREFIX('abab', 'b')  ; abxabab
            NULL IN ()                                                  ; 0
            $CONCAT('a', NULL)                                          ; null
            $concat(${s}, $N)                                           ; Row42
            $SUBSTR($SHA256('abc'), 1, 8)                               ; ba7816bf
            $HEX($ZERO_BLOB(2)) || $LENGTH($RANDOM_BLOB(0)) || $HEX(X'4a') ; 000014A
            $TYPEOF($RANDOM()) || $TYPEOF($SUBSTR(X'4142', 2))          ; integerblob
            $STRFTIME('%Y %q', '2000-01-01')                            ; null
            '5%' LIKE '5!%' ESCAPE '!'                                  ; 1
            $Q_H_OPERATION || $AR_H_USER                                ; INSERT
            """)
    void hasQliksOwnFunctions(String expression, String expected) {
        assertThat(String.valueOf(evaluate(expression))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            $UPER($s)          ; column 1: $UPER is not a function. Did you mean 'UPPER'?
            1 + $Q_H_OPERATON  ; column 5: $Q_H_OPERATON is not a header. Did you mean 'Q_H_OPERATION'?
            name               ; Write $name for a column
            'a                 ; never closed
            $IFF(1, 2)         ; takes 3 arguments, not 2
            CASE WHEN 1 THEN 2 ; expected END
            ${record:value('/a')} ; belongs in an expression stage
            """)
    void namesAMistake(String expression, String message) {
        assertThatThrownBy(() -> ColumnExpression.parse(expression)).hasMessageContaining(message);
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
