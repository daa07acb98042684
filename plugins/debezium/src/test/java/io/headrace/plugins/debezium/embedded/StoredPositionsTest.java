package io.headrace.plugins.debezium.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.plugins.debezium.Configs;
import io.headrace.plugins.debezium.Connector;
import io.headrace.plugins.debezium.DebeziumConfig;
import io.headrace.rig.Project;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StoredPositionsTest {
    private final Map<String, StoredDocument> positions = new HashMap<>();
    private final List<Object> addedTables = new ArrayList<>();

    /** Holds the fixture's positions, which a journal would have. */
    private final Inlet inlet = (Inlet) Proxy.newProxyInstance(
            Inlet.class.getClassLoader(),
            new Class<?>[] {Inlet.class},
            (proxy, method, arguments) -> switch (method.getName()) {
                case "id" -> "s";
                case "names" -> List.copyOf(positions.keySet());
                case "position" -> positions.get((String) arguments[0]);
                case "commit" ->
                    positions.put((String) arguments[0], new StoredDocument("test", (Map<?, ?>) arguments[1]));
                case "forget" -> positions.remove((String) arguments[0]);
                case "add" -> addedTables.add(((Map<?, ?>) arguments[1]).get("jdbc.tables"));
                case "isFull" -> false;
                default -> throw new UnsupportedOperationException(method.getName());
            });

    @BeforeEach
    void readFixture() throws IOException {
        for (Path file : Project.list(Project.ROOT.resolve("plugins/debezium/src/test/fixtures/positions-v1"))) {
            String name = file.getFileName().toString().replace(".json", "");
            positions.put(name, StoredDocument.decode(name, Files.readAllBytes(file)));
        }
    }

    @Test
    void version1IsRead() throws IOException {
        Bookmark bookmark = new Bookmark(config("shop", "shop.*"), positions.get(Bookmark.NAME));
        History history = new History(inlet, bookmark.historyChars);

        assertThat(bookmark.offset.get("pos")).isEqualTo(1042L);
        assertThat(bookmark.taken).isEqualTo(12);
        assertThat(history.atStart).singleElement().asString().contains("CREATE TABLE t");

        new Recorder(config("shop", "shop.*"), inlet, bookmark, history);
        assertThat(addedTables).isEmpty();
        new Recorder(config("shop", "shop.*"), inlet, new Bookmark(config("shop", "shop.*"), null), history);
        assertThat(addedTables).as("truncated by a new load").containsExactly("t");
    }

    @Test
    void otherTablesVoidTheCountAndAnotherDatabaseIsRefused() throws IOException {
        assertThat(new Bookmark(config("shop", "shop.t"), positions.get(Bookmark.NAME)).taken)
                .isZero();
        assertThatIOException()
                .isThrownBy(() -> new Bookmark(config("other", "shop.*"), positions.get(Bookmark.NAME)))
                .withMessageContaining("reload");
    }

    @Test
    void anEntrySpansPagesAndCountsOnlyOnceItsStatementHasComeThrough() throws IOException {
        History history = new History(inlet, 0);
        String large = "x".repeat(2 * History.PAGE_CHARS + 5);
        history.offer("first", large);
        history.offer("second", "é");
        history.acceptThrough("first");
        history.store();
        long firstChars = history.chars();
        history.acceptThrough("second");
        history.store();

        assertThat(new History(inlet, history.chars()).atStart).containsExactly(large, "\\u00e9");
        assertThat(new History(inlet, firstChars).atStart).containsExactly(large);
        assertThat(positions).containsKey("history-2");
    }

    private static DebeziumConfig config(String database, String table) {
        return Configs.of(Connector.MYSQL, 0, database, "app", "", table, Map.of());
    }
}
