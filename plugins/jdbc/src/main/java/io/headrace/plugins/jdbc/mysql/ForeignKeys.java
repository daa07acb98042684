package io.headrace.plugins.jdbc.mysql;

import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.capture.TrackedTables;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The cascading foreign keys that lead to captured tables, read from the catalog when they are first needed. */
final class ForeignKeys {
    /** What a change of the parent's row does to the child's. */
    enum Action {
        NONE,
        CASCADE,
        SET_NULL
    }

    /** {@code columns} of the child refer to {@code referenced} of the parent. */
    record ForeignKey(
            TableName child,
            List<String> columns,
            TableName parent,
            List<String> referenced,
            Action onDelete,
            Action onUpdate) {}

    /** The server's codes for a table that does not exist, or that the user may not see. */
    private static final Set<Integer> UNSEEN = Set.of(1049, 1142, 1146);

    private final MySqlServer server;
    private final TrackedTables tables;
    private @Nullable Map<TableName, List<ForeignKey>> byParent;

    private int tableCount;

    ForeignKeys(MySqlServer server, TrackedTables tables) {
        this.server = server;
        this.tables = tables;
    }

    /** Has the keys read again when they are next needed. */
    void forget() {
        byParent = null;
    }

    List<ForeignKey> from(TableName parent) throws SQLException {
        if (byParent == null || tableCount != tables.all().size()) {
            byParent = read();
            tableCount = tables.all().size();
        }
        return byParent.getOrDefault(parent, List.of());
    }

    /** The tables that a change of this one can reach. */
    Set<TableName> descendants(TableName parent) throws SQLException {
        Set<TableName> found = new LinkedHashSet<>();
        for (Deque<TableName> left = new ArrayDeque<>(List.of(parent)); !left.isEmpty(); ) {
            from(left.remove()).stream()
                    .map(ForeignKey::child)
                    .filter(found::add)
                    .forEach(left::add);
        }
        return found;
    }

    boolean hasTriggers(Set<TableName> names) throws SQLException {
        for (TableName name : names) {
            if (!server.session
                    .one(
                            "SELECT 1 FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?",
                            name.schema(),
                            name.table())
                    .isEmpty()) {
                return true;
            }
        }
        return false;
    }

    private Map<TableName, List<ForeignKey>> read() throws SQLException {
        Map<TableName, List<ForeignKey>> keys = new HashMap<>();
        Set<TableName> seen = new HashSet<>();
        Deque<TableName> left = new ArrayDeque<>();
        tables.all().stream().map(table -> table.name).filter(seen::add).forEach(left::add);
        while (!left.isEmpty()) {
            for (ForeignKey key : of(left.remove())) {
                keys.computeIfAbsent(key.parent, unused -> new ArrayList<>()).add(key);
                if (seen.add(key.parent)) {
                    left.add(key.parent);
                }
            }
        }
        return keys;
    }

    /** MariaDB's catalog hides a key's actions from a user who may only read, and the table's definition does not. */
    private List<ForeignKey> of(TableName child) throws SQLException {
        Words definition;
        try {
            definition = Words.of(server.session
                    .rows("SHOW CREATE TABLE " + child.sql(Vendor.MYSQL))
                    .get(0)
                    .get(1));
        } catch (SQLException e) {
            if (UNSEEN.contains(e.getErrorCode())) {
                return List.of();
            }
            throw e;
        }
        List<ForeignKey> keys = new ArrayList<>();
        while (definition.find("FOREIGN", "KEY")) {
            List<String> columns = definition.names();
            definition.take("REFERENCES");
            TableName parent = definition.table(child.schema());
            List<String> referenced = definition.names();
            Action onDelete = action(definition, "DELETE");
            Action onUpdate = action(definition, "UPDATE");
            if (onDelete != Action.NONE || onUpdate != Action.NONE) {
                keys.add(new ForeignKey(child, columns, parent, referenced, onDelete, onUpdate));
            }
        }
        return keys;
    }

    private static Action action(Words definition, String event) {
        if (definition.take("ON", event, "CASCADE")) {
            return Action.CASCADE;
        }
        if (definition.take("ON", event, "SET", "NULL")) {
            return Action.SET_NULL;
        }
        if (definition.take("ON", event)) {
            definition.skip("NO|ACTION|RESTRICT|SET|DEFAULT");
        }
        return Action.NONE;
    }
}
