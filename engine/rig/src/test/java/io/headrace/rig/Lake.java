package io.headrace.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.engine.io.Documents;
import io.headrace.testkit.Json;
import io.headrace.testkit.Needs;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * An Iceberg catalog as pyiceberg reads it, which shares no code with the target.
 *
 * @param keys the target's settings for it
 * @param properties pyiceberg's
 */
public record Lake(String keys, Map<String, String> properties) {
    /** One process serves all tests of a JVM, since Python takes seconds to load the library. It ends with its input. */
    private static final Supplier<Process> PYTHON = Daemon.once(() -> {
        try (InputStream script = Lake.class.getResourceAsStream("read_lake.py")) {
            ProcessBuilder python = new ProcessBuilder(
                    python().toString(), "-X", "utf8", "-W", "ignore", "-c", new String(script.readAllBytes(), UTF_8));
            python.environment().put("AWS_EC2_METADATA_DISABLED", "true");
            return python.redirectError(ProcessBuilder.Redirect.DISCARD).start();
        }
    });

    /** The Python that has pyiceberg. */
    public static Path python() {
        return Needs.program("pyiceberg").resolveSibling("python");
    }

    /** The embedded catalog of a warehouse folder. */
    public static Lake in(Path warehouse) {
        python();
        return new Lake(
                "type: iceberg, warehouse: '" + warehouse + "'",
                Map.of("uri", "sqlite:///" + warehouse + "/catalog.db", "warehouse", "file://" + warehouse));
    }

    /** A table's rows as JSON, sorted. Times are in ISO 8601, decimals are strings, and bytes are in hex. */
    public List<String> rows(String table) {
        return texts(ask(table, "rows(table)")).stream().sorted().toList();
    }

    /** Each column's name and type. */
    public List<String> columns(String table) {
        return texts(ask(table, "columns(table)"));
    }

    /** Waits for a table, which may be yet to come, to have these rows. They may have single quotes for double ones. */
    public void awaitRows(String table, String... rows) {
        await().atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .ignoreException(IllegalStateException.class)
                .untilAsserted(() -> assertThat(rows(table))
                        .containsExactlyInAnyOrderElementsOf(Stream.of(rows)
                                .map(row -> row.replace('\'', '"'))
                                .toList()));
    }

    /**
     * Evaluates Python, which has {@code catalog}, {@code table} and the functions of {@code read_lake.py}.
     *
     * @param table {@code NAMESPACE.NAME}, a name in the namespace {@code default}, or nothing
     */
    public JsonNode ask(String table, String expression) {
        List<String> name = table.isEmpty()
                ? List.of()
                : List.of((table.contains(".") ? table : "default." + table).split("\\.", 2));
        Process python = PYTHON.get();
        synchronized (PYTHON) {
            try {
                python.outputWriter(UTF_8)
                        .append(Documents.write(Map.of("catalog", properties, "table", name, "expression", expression)))
                        .append('\n')
                        .flush();
                JsonNode answer =
                        Json.parse(requireNonNull(python.inputReader(UTF_8).readLine(), "Python has ended"));
                if (answer.has("failure")) {
                    throw new IllegalStateException(answer.get("failure").asText());
                }
                return answer.get("value");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    public static List<String> texts(JsonNode list) {
        return list.valueStream()
                .map(each -> each.isTextual() ? each.asText() : each.toString())
                .toList();
    }
}
