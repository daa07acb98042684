package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes in a copy the changes that its source's notices spell out: to columns, and by foreign keys. For one thread. */
final class ExactChanges {
    private final TargetSession session;
    private final Copies copies;
    private final Destinations destinations;
    private final Vendor vendor;
    private final Set<String> indexed = new HashSet<>();

    ExactChanges(TargetSession session, Copies copies, Destinations destinations) {
        this.session = session;
        this.copies = copies;
        this.destinations = destinations;
        this.vendor = session.sql.vendor;
    }

    /** Renames and adds columns, and returns false if the copy needs a load instead. */
    boolean alterColumns(Copy copy, StoredDocument notice, TableRow described) throws SQLException {
        Map<String, String> renamed = notice.object("renamed").asTexts();
        Map<String, String> defaults = notice.object("defaults").asTexts();
        for (TableName name : List.copyOf(copy.tables)) {
            TableName current = destinations.current(copy, name);
            boolean isOwn = destinations.passage != Target.Replica.Passage.MAPPED
                    && destinations.sharers(copy, name).isEmpty();
            if (!isOwn && (!renamed.isEmpty() || !defaults.isEmpty())) {
                return false;
            }
            for (TableName table :
                    Stream.of(name, current).filter(Objects::nonNull).distinct().toList()) {
                if (!rename(table, renamed, described.blank().fields())) {
                    return false;
                }
            }
            for (String column : current == null ? List.<String>of() : notice.texts("added")) {
                if (!add(copy, described.in(requireNonNull(current)), shortName(column), defaults.get(column), isOwn)) {
                    return false;
                }
            }
            Optional.ofNullable(copy.staged.get(name))
                    .ifPresent(staged -> copy.staged.put(name, staged.afterChange(renamed, notice.texts("added"))));
        }
        copy.fits(described);
        return true;
    }

    /** Deletes or updates the rows that a foreign key did, and returns false if the copy needs a load instead. */
    boolean cascade(Copy copy, StoredDocument notice, boolean passesDeletes, Vendor source) throws SQLException {
        List<StoredDocument> path = notice.objects("path");
        boolean deletes = notice.flag("deletes");
        if (copy.tables.isEmpty()
                || (deletes && !passesDeletes && destinations.passage != Target.Replica.Passage.MAPPED)) {
            return true;
        }
        if (session.keepsHistory()
                || (destinations.passage != Target.Replica.Passage.WHOLE
                        && (destinations.passage == Target.Replica.Passage.MAPPED || !deletes || path.size() > 1))) {
            return false;
        }
        SqlStatement condition = SqlStatement.of("");
        TargetTable table = null;
        for (StoredDocument step : path) {
            TargetTable parent = table;
            table = tableOf(copies.use(copy.source, TableName.from(step)));
            List<String> columns = step.texts("columns");
            if (table == null || columns.stream().map(table::named).anyMatch(Objects::isNull)) {
                return false;
            }
            index(table, columns);
            condition = parent == null
                    ? terms(table, step, notice.object("match").asTexts(), " AND ", source)
                    : SqlStatement.of("(" + vendor.quote(columns) + ") IN (SELECT "
                                    + vendor.quote(step.texts("referenced")) + " FROM " + parent.sql)
                            .then(" WHERE ", condition)
                            .then(")", SqlStatement.of(""));
        }
        Map<String, @Nullable String> set =
                new LinkedHashMap<>(notice.object("set").asTexts());
        notice.texts("setNull").forEach(column -> set.put(column, null));
        TargetTable child = requireNonNull(table);
        boolean isQuiet = session.enforcement.isQuiet(copy, child.name);
        session.enforcement.set(isQuiet);
        session.touched.add(child.name);
        SqlStatement change = deletes
                ? SqlStatement.of("DELETE FROM " + child.sql)
                : SqlStatement.of("UPDATE " + child.sql)
                        .then(" SET ", terms(child, path.get(path.size() - 1), set, ", ", source));
        // A copy whose own foreign keys are on refuses the change, and makes it by itself when the parent's row comes.
        return session.batch.tryOne(change.then(" WHERE ", condition)) || !isQuiet;
    }

    /** In MySQL the rename is not part of the transaction, so rows with the old name must not be delivered again after it. */
    private boolean rename(TableName name, Map<String, String> renamed, Map<String, Datum> others) throws SQLException {
        for (Map.Entry<String, String> names : renamed.entrySet()) {
            TargetTable table = session.tables.look(name);
            String old = shortName(names.getKey());
            String now = shortName(names.getValue());
            Column column = table.column(old, others);
            if (column == null || column.name().equals(now)) {
                continue;
            }
            Column taken = table.column(now, Map.of());
            if (!session.config.drifts()
                    || (taken != null && !taken.equals(column))
                    || (vendor == Vendor.MYSQL && session.touched.contains(name))) {
                return false;
            }
            session.tables.alter(
                    List.of("ALTER TABLE " + name.sql(vendor) + " RENAME COLUMN " + vendor.quote(column.name()) + " TO "
                            + vendor.quote(now)),
                    name);
        }
        if (!renamed.isEmpty()) {
            session.touched.add(name);
        }
        return true;
    }

    /** A column that the table already has may hold the values of an earlier column of that name. */
    private boolean add(Copy copy, TableRow described, String name, @Nullable String value, boolean isOwn)
            throws SQLException {
        TargetTable before = session.tables.look(described.table());
        SqlType declared = described.declared().get(name);
        Map<String, Datum> fields = described.blank().fields();
        boolean existed = before.column(name, fields) != null;
        if (!before.exists() || declared == null || !isOwn) {
            return !existed || !copy.types.containsKey(name);
        }
        if ((existed && !copy.types.getOrDefault(name, declared.text()).equals(declared.text()))
                || (!existed && !session.config.drifts())) {
            return !existed && value == null;
        }
        fields.put(name, Datum.ofColumn(declared, value));
        TableRow row = described.with(fields);
        TargetTable table = session.tables.fit(row);
        session.touched.add(table.name);
        if (value == null && !existed) {
            return true;
        }
        try {
            Column added = requireNonNull(table.column(name, fields));
            Object bound = new RowWrites(table, row, session.planner.rules(true, () -> {}))
                    .values()
                    .get(added);
            String column = vendor.quote(added.name());
            String current = session.keepsHistory() && copy.tables.contains(table.name)
                    ? vendor.quote(session.config.headerPrefix() + HistoryWrites.TO) + " IS NULL"
                    : "true";
            session.enforcement.set(session.enforcement.isQuiet(copy, table.name));
            return session.batch.tryOne(new SqlStatement(
                    "UPDATE " + table.sql + " SET " + column + " = ? WHERE " + current
                            + (value == null ? " AND " + column + " IS NOT NULL" : ""),
                    Collections.singletonList(bound)));
        } catch (RecordFault unfit) {
            return false;
        }
    }

    /** The one table that has a source table's rows as they are at this point of the log, or null if there is none. */
    private @Nullable TargetTable tableOf(Copy copy) throws SQLException {
        TableName name = copy.tables.size() == 1 ? copy.tables.iterator().next() : null;
        if (name == null
                || !copy.takesChanges()
                || copy.isBehind
                || !destinations.sharers(copy, name).isEmpty()) {
            return null;
        }
        TableName current = destinations.current(copy, name);
        return current == null ? null : session.tables.get(current);
    }

    /** Without an index, each change of a parent would scan the whole table. */
    private void index(TargetTable table, List<String> columns) throws SQLException {
        if (session.config.drifts()
                && session.enforcement.isPlain(table.name)
                && indexed.add(table.name + " " + columns)
                && !session.hasIndex(table.name, columns)) {
            session.tables.alter(List.of(Drift.index(vendor, table.name, columns)), table.name);
        }
    }

    private SqlStatement terms(
            TargetTable table,
            StoredDocument step,
            Map<String, ? extends @Nullable String> values,
            String between,
            Vendor source) {
        StringJoiner text = new StringJoiner(between);
        List<@Nullable Object> bound = new ArrayList<>();
        values.forEach((column, value) -> {
            text.add(vendor.quote(column) + " = ?");
            bound.add(Binding.of(
                    Datum.ofColumn(SqlType.parse(step.object("types").text(column), source), value),
                    requireNonNull(table.named(column)).type()));
        });
        return new SqlStatement(text.toString(), bound);
    }

    private String shortName(String column) {
        return TableRowReader.shortName(column, vendor);
    }
}
