package io.headrace.plugins.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.flow.Outage;
import io.headrace.testkit.StageHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LookupTest {
    private static final String LOOKUP = "{type: lookup, key: \"${record:value('/k')}\", into: /row, %s}";
    private static final String IN_STREAM =
            "stream: shop, streamKey: \"${record:value('/%s')}\", streamWhen: \"${record:attribute('jdbc.tables') == 'users' && record:value('/name') != 'gone'}\"";

    @TempDir
    Path folder;

    @Test
    void followsInsertsPartialUpdatesKeyChangesDeletesAndTruncates() {
        try (StageHarness lookup = StageHarness.ofStages(LOOKUP.formatted(IN_STREAM.formatted("id")))) {
            assertThat(find(lookup, "1")).isEqualTo("null");
            change(lookup, "users", 1, "{\"id\":1,\"name\":\"ada\",\"bio\":\"long\"}");
            change(lookup, "orders", 1, "{\"id\":1,\"name\":\"pen\"}");
            change(lookup, "users", 3, "{\"name\":null,\"id\":1}");
            assertThat(find(lookup, "\"1\"")).isEqualTo("{\"id\":1,\"name\":null,\"bio\":\"long\"}");

            change(lookup, "users", 3, "{\"id\":2}", "jdbc.primaryKey.before.id", "1");
            change(lookup, "orders", 2, "{\"id\":2}");
            change(lookup, "orders", 100, "{}");
            assertThat(find(lookup, "1")).isEqualTo("null");
            assertThat(find(lookup, "2")).isEqualTo("{\"id\":2,\"name\":null,\"bio\":\"long\"}");

            change(lookup, "users", 3, "{\"id\":2,\"name\":\"gone\"}");
            change(lookup, "users", 1, "{\"id\":3}");
            change(lookup, "users", 1, "{\"id\":4}");
            change(lookup, "users", 2, "{\"id\":3}");
            assertThat(Stream.of("2", "3", "4").map(key -> find(lookup, key)))
                    .containsExactly("null", "null", "{\"id\":4}");
            change(lookup, "users", 100, "{}");
            assertThat(find(lookup, "4")).isEqualTo("null");
        }
    }

    @Test
    void aChangeThatCarriesOnlyThePrimaryKeyFindsARowThatIsKeyedByAnotherColumn() {
        try (StageHarness lookup = StageHarness.ofStages(LOOKUP.formatted(IN_STREAM.formatted("mail")))) {
            change(lookup, "users", 1, "{\"id\":1,\"mail\":\"a\"}");
            change(lookup, "users", 3, "{\"id\":1,\"mail\":\"b\"}");
            change(lookup, "users", 3, "{\"id\":1,\"name\":\"ada\"}");
            assertThat(find(lookup, "\"a\"")).isEqualTo("null");
            assertThat(find(lookup, "\"b\"")).isEqualTo("{\"id\":1,\"mail\":\"b\",\"name\":\"ada\"}");

            change(lookup, "users", 1, "{\"id\":2,\"mail\":\"b\"}");
            change(lookup, "users", 2, "{\"id\":1}");
            assertThat(find(lookup, "\"b\"")).isEqualTo("{\"id\":2,\"mail\":\"b\"}");
            change(lookup, "users", 2, "{\"id\":2,\"mail\":null}");
            assertThat(find(lookup, "\"b\"")).isEqualTo("null");
        }
    }

    @Test
    void readsAFileAgainOnceItChangesAndWaitsWhileItIsBroken() throws IOException {
        Path file = Files.writeString(folder.resolve("users.json"), "[{\"id\":1,\"v\":1.10}]");
        String keys = "file: '" + file + "', fileKey: \"${record:value('/id')}\", onMissing: error";
        try (StageHarness lookup = StageHarness.ofStages(LOOKUP.formatted(keys))) {
            assertThat(find(lookup, "1")).isEqualTo("{\"id\":1,\"v\":1.10}");
            assertThat(lookup.run("{\"k\":2}").faultCodes()).containsExactly("LOOKUP_MISSING");
            Files.writeString(file, "{\"id\":2}");
            lookup.clock().advance(Duration.ofSeconds(1));
            assertThat(find(lookup, "2")).isEqualTo("{\"id\":2}");
            Files.writeString(file, "{\"id\":2}\n{\"ID\":3}");
            lookup.clock().advance(Duration.ofSeconds(1));
            assertThatThrownBy(() -> find(lookup, "2"))
                    .isInstanceOf(Outage.class)
                    .hasMessageContainingAll("users.json", "row 2");
        }
        assertThatThrownBy(() -> StageHarness.ofStages(LOOKUP.formatted(keys)))
                .hasMessageContaining("row 2 has no value");
    }

    @Test
    void findsAWholeNumberThatTheFileWritesWithAPointAndRefusesAnEmptyFile() throws IOException {
        Path file = Files.writeString(folder.resolve("users.json"), "{\"id\":\"17.0\"}{\"id\":\"2\"}{\"id\":\"2.0\"}");
        String stage = LOOKUP.formatted("file: '" + file + "', fileKey: \"${record:value('/id')}\"");
        try (StageHarness lookup = StageHarness.ofStages(stage)) {
            assertThat(find(lookup, "17")).isEqualTo("{\"id\":\"17.0\"}");
            assertThat(find(lookup, "2")).isEqualTo("{\"id\":\"2\"}");
        }
        Files.writeString(file, "");
        assertThatThrownBy(() -> StageHarness.ofStages(stage)).hasMessageContaining("is empty");
    }

    private static void change(StageHarness lookup, String table, int operation, String row, String... more) {
        Map<String, String> attributes = new HashMap<>(Map.of(
                "jdbc.tables",
                table,
                "sdc.operation.type",
                "" + operation,
                "jdbc.primaryKeySpecification",
                "{\"id\":{}}"));
        for (int i = 0; i < more.length; i += 2) {
            attributes.put(more[i], more[i + 1]);
        }
        assertThat(lookup.runSide("shop", row, attributes).faults()).isEmpty();
    }

    private static String find(StageHarness lookup, String key) {
        return lookup.run("{\"k\":" + key + "}").values().get(0).replaceFirst(".*?\"row\":(.*)}", "$1");
    }
}
