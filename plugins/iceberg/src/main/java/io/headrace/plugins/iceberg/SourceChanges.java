package io.headrace.plugins.iceberg;

import io.headrace.engine.RecordFault;
import io.headrace.engine.io.StoredDocument;
import io.headrace.plugins.iceberg.files.StoredRows;
import io.headrace.plugins.iceberg.rows.Cells;
import io.headrace.plugins.iceberg.rows.Columns;
import io.headrace.plugins.iceberg.rows.Moment;
import io.headrace.plugins.iceberg.rows.Row;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Makes in a table the changes that its source's notices spell out: to columns, and by foreign keys. Each returns false if it needs a load instead. */
record SourceChanges(LakeTable table, RowReader reader) {
    /** Renames and adds columns. {@code isPlain} says that the table has this source table's rows alone, and with the source's columns. */
    boolean alterColumns(StoredDocument notice, Layout layout, boolean isPlain) throws IOException {
        Map<String, String> renamed = notice.object("renamed").asTexts();
        Map<String, String> defaults = notice.object("defaults").asTexts();
        List<String> added = notice.texts("added");
        if (!isPlain) {
            return renamed.isEmpty()
                    && defaults.isEmpty()
                    && (table.state.copies.size() > 1
                            || added.stream().allMatch(name -> table.columns().indexOf(name) < 0));
        }
        if (!rename(renamed)) {
            return false;
        }
        // A column that the table already has holds the values of an earlier column of that name.
        List<String> filled = added.stream()
                .filter(name -> defaults.containsKey(name) || table.columns().indexOf(name) >= 0)
                .toList();
        reader.fit(table, null, layout, false);
        if (reader.isBehind(table, layout) && !filled.isEmpty()) {
            return false;
        }
        Columns columns = table.columns();
        Row now = values(columns, filled, defaults);
        if (now != null && !filled.isEmpty()) {
            StoredRows.Outcome filling = row -> now.copy().fill(row);
            table.stored()
                    .change(
                            new int[] {columns.keepsHistory() ? columns.validTo : columns.positionIndex},
                            row -> columns.isCurrent(row) ? filling : null);
        }
        return now != null;
    }

    /** Deletes or updates the rows that a foreign key did. A path through other tables needs those as they were at this change, so it needs a load. */
    boolean cascade(StoredDocument notice, Moment when) throws IOException {
        Map<String, String> match = notice.object("match").asTexts();
        Map<String, String> set = notice.object("set").asTexts();
        Row old = values(table.columns(), match.keySet(), match);
        Row now = values(
                table.columns(),
                Stream.concat(set.keySet().stream(), notice.texts("setNull").stream())
                        .toList(),
                set);
        if (notice.objects("path").size() > 1
                || old == null
                || now == null
                || (table.columns().keepsHistory() && !notice.flag("deletes"))) {
            return false;
        }
        if (notice.flag("deletes")) {
            table.pending().removeAllLike(old, when);
        } else {
            table.pending().updateAllLike(old, now);
        }
        return true;
    }

    private boolean rename(Map<String, String> renamed) throws IOException {
        List<String> names = table.columns().schema.columns().stream()
                .map(Types.NestedField::name)
                .toList();
        List<String> present = names.stream().filter(renamed::containsKey).toList();
        if (present.isEmpty()) {
            return true;
        }
        boolean hasClash = names.stream()
                        .map(name -> renamed.getOrDefault(name, name).toLowerCase(Locale.ROOT))
                        .distinct()
                        .count()
                < names.size();
        if (hasClash || !new Successors(table).names().isEmpty()) {
            return false;
        }
        table.alter(false, update -> present.forEach(name -> update.renameColumn(name, renamed.get(name))));
        return true;
    }

    /** A row in which only these columns are sent, with the values that a notice has as text. Null if the table cannot hold them. */
    private static @Nullable Row values(Columns columns, Collection<String> names, Map<String, String> texts) {
        Row row = columns.blank(true);
        try {
            for (String name : names) {
                int index = columns.indexOf(name);
                if (index < 0) {
                    return null;
                }
                String text = texts.get(name);
                row.values[index] = text == null ? null : Cells.parse(columns.type(index), text);
            }
            return row;
        } catch (RecordFault unfit) {
            return null;
        }
    }
}
