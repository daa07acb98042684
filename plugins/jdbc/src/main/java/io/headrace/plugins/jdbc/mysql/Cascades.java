package io.headrace.plugins.jdbc.mysql;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.Image;
import io.headrace.plugins.jdbc.capture.TableChanges;
import io.headrace.plugins.jdbc.capture.TrackedTable;
import io.headrace.plugins.jdbc.capture.TrackedTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells copies what a row's foreign keys did to other tables, since the binary log has only the row itself. A notice says
 * which rows to delete or update, through which tables. It comes before the row, and before the notices of those tables.
 */
final class Cascades {
    /** A copy compares these as the server does. Text might match in another case or with other accents. */
    private static final Set<SqlType.SqlKind> EXACT = Set.of(SqlType.SqlKind.INTEGER, SqlType.SqlKind.BYTES);

    private final MySqlServer server;
    private final TrackedTables tables;
    private final TableChanges changes;
    private final ChangeLog log;
    private final ForeignKeys keys;
    private long place;

    Cascades(MySqlServer server, TrackedTables tables, TableChanges changes, ChangeLog log, ForeignKeys keys) {
        this.server = server;
        this.tables = tables;
        this.changes = changes;
        this.log = log;
        this.keys = keys;
    }

    /** Whether a change of this table can reach one whose changes the journal is owed. */
    boolean reachesOwed(TableName parent, long at) throws SQLException {
        return !server.logsCascades()
                && !keys.from(parent).isEmpty()
                && keys.descendants(parent).stream()
                        .map(tables::get)
                        .anyMatch(table -> table != null && table.isOwed(at));
    }

    /** {@code after} is null for a delete. */
    void onChange(CapturedTable parent, Image before, @Nullable Image after, long at) throws SQLException {
        place = at;
        for (ForeignKeys.ForeignKey key : keys.from(parent.name)) {
            List<Integer> columns =
                    key.referenced().stream().map(parent::indexOf).toList();
            if (!columns.stream().allMatch(column -> column >= 0 && before.has(column))) {
                staleFrom(key.child());
                continue;
            }
            Map<String, String> match = new LinkedHashMap<>();
            Map<String, Optional<String>> changed = new HashMap<>();
            for (int i = 0; i < columns.size(); i++) {
                String old = parent.valueOf(before, columns.get(i));
                String now = after == null || !after.has(columns.get(i)) ? old : parent.valueOf(after, columns.get(i));
                if (old != null) {
                    match.put(key.columns().get(i), old);
                }
                if (!Objects.equals(old, now)) {
                    changed.put(key.referenced().get(i), Optional.ofNullable(now));
                }
            }
            if (match.size() == columns.size()) { // No row refers to a null.
                follow(List.of(key), match, after == null ? null : changed);
            }
        }
    }

    /**
     * @param path the keys from the changed row to the table in hand
     * @param changed the new values in that table's parent, where empty is null, or null if the parent's rows are deleted
     */
    private void follow(
            List<ForeignKeys.ForeignKey> path,
            Map<String, String> match,
            @Nullable Map<String, Optional<String>> changed)
            throws SQLException {
        ForeignKeys.ForeignKey key = path.get(path.size() - 1);
        ForeignKeys.Action action = changed == null ? key.onDelete() : key.onUpdate();
        if (action == ForeignKeys.Action.NONE
                || (changed != null && key.referenced().stream().noneMatch(changed::containsKey))) {
            return;
        }
        if (path.stream().map(ForeignKeys.ForeignKey::child).distinct().count() < path.size()) {
            staleFrom(key.child());
            return;
        }
        Map<String, Optional<String>> set =
                changed == null && action == ForeignKeys.Action.CASCADE ? null : new LinkedHashMap<>();
        for (int i = 0; set != null && i < key.columns().size(); i++) {
            Optional<String> value = changed == null || action == ForeignKeys.Action.SET_NULL
                    ? Optional.empty()
                    : changed.get(key.referenced().get(i));
            if (value != null) {
                set.put(key.columns().get(i), value);
            }
        }
        for (ForeignKeys.ForeignKey next : keys.from(key.child())) {
            follow(Stream.concat(path.stream(), Stream.of(next)).toList(), match, set);
        }
        TrackedTable table = tables.get(key.child());
        if (table != null && table.isOwed(place) && !table.isStale() && !tell(table, path, match, set)) {
            for (ForeignKeys.ForeignKey step : path) { // Loaded together, they are in step again.
                stale(step.child());
            }
        }
    }

    /** Returns whether a copy can make the change exactly. */
    private boolean tell(
            TrackedTable table,
            List<ForeignKeys.ForeignKey> path,
            Map<String, String> match,
            @Nullable Map<String, Optional<String>> set) {
        List<Object> steps = new ArrayList<>();
        TableShape shape = TableShape.parse("");
        for (ForeignKeys.ForeignKey step : path) {
            TrackedTable through = tables.get(step.child());
            if (through == null
                    || !through.isOwed(place)
                    || through.isStale()
                    || through.isTornAt(place)
                    || !through.isInStepWith(table)) {
                return false;
            }
            TableShape columns = TableShape.parse(through.shape);
            if (!step.columns().stream()
                    .allMatch(name -> columns.column(name)
                            .filter(column -> EXACT.contains(column.type().kind())
                                    || column.type().text().equals("uuid"))
                            .isPresent())) {
                return false;
            }
            steps.add(step.child()
                    .document(
                            "columns",
                            step.columns(),
                            "referenced",
                            step.referenced(),
                            "types",
                            server.table(through.name, columns.columns()).types()));
            shape = columns;
        }
        Map<String, Object> fields = Documents.object("path", steps, "match", match, "deletes", set == null);
        Map<String, String> values = new LinkedHashMap<>();
        List<String> nulls = new ArrayList<>();
        requireNonNullElse(set, Map.<String, Optional<String>>of())
                .forEach((column, value) ->
                        value.ifPresentOrElse(text -> values.put(column, text), () -> nulls.add(column)));
        fields.putAll(Documents.object("set", values, "setNull", nulls));
        return log.noticeInOrder(server.table(table.name, shape.columns()), Notice.CASCADE, fields);
    }

    private void staleFrom(TableName child) throws SQLException {
        stale(child);
        for (TableName name : keys.descendants(child)) {
            stale(name);
        }
    }

    private void stale(TableName name) throws SQLException {
        TrackedTable table = tables.get(name);
        if (table != null && (table.isOwed(place) || !table.isLoading())) {
            changes.stale(table, "a foreign key's cascade, which the log leaves out, may have changed its rows");
        }
    }
}
