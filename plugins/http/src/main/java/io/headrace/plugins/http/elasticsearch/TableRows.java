package io.headrace.plugins.http.elasticsearch;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.Document;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.record.TableAttributes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what a record's attributes say of it as a table's row: its table, its key and its columns. For one thread. */
final class TableRows {
    private static final AttributeName SCHEMA = new AttributeName(TableAttributes.SCHEMA);
    private static final AttributeName TABLE = new AttributeName(TableAttributes.TABLE);
    private static final AttributeName DEFERRABLE = new AttributeName(TableAttributes.KEY_DEFERRABLE);

    private final ColumnList keys = new ColumnList(TableAttributes.KEY);
    private final ColumnList columns = new ColumnList(TableAttributes.TYPES);
    private final Value scratch = new Value();

    /** Empty if the record names no table. */
    String table(FlowRecord record) {
        return record.attribute(TABLE, scratch).string();
    }

    String qualifiedTable(FlowRecord record) {
        String schema = record.attribute(SCHEMA, scratch).string();
        return schema.isEmpty() ? table(record) : schema + "." + table(record);
    }

    boolean hasKey(FlowRecord record) {
        return !keys.of(record).isEmpty();
    }

    boolean isKeyDeferrable(FlowRecord record) {
        return record.attribute(DEFERRABLE, scratch).string().equals("true");
    }

    /** The values of the key columns, as text. */
    List<String> key(FlowRecord record) {
        List<String> values = new ArrayList<>();
        for (String column : keys.of(record)) {
            JsonSpan value = column(record, column);
            if (value == null || value.isNull()) {
                throw new RecordFault(
                        "ELASTICSEARCH_ID",
                        "The key column " + Names.quote(column)
                                + " is missing or null. Keep it in the record under that name, or set documentId.");
            }
            requireUnmasked(record.fields(), column);
            values.add(value.text());
        }
        return values;
    }

    /** Whether the record is known to have every column of its table. */
    boolean isWhole(FlowRecord record) {
        List<String> all = columns.of(record);
        return !all.isEmpty()
                && all.stream().allMatch(name -> record.fields().document().find(FieldPath.ROOT.child(name)));
    }

    /** A copy of an update with the key that the row had before, or null if the key has not changed. */
    @Nullable
    FlowRecord withOldKey(FlowRecord record) {
        FlowRecord former = null;
        for (String column : keys.of(record)) {
            String before = attribute(record, TableAttributes.KEY_BEFORE + column);
            String after = attribute(record, TableAttributes.KEY_AFTER + column);
            if (before == null || before.equals(after)) {
                continue;
            }
            JsonSpan now = column(record, column);
            if (now == null || !now.text().equals(after)) {
                throw new RecordFault(
                        "ELASTICSEARCH_ID",
                        "The update changes the key column " + Names.quote(column)
                                + ", which a stage has renamed or changed, so the"
                                + " row's old document cannot be found. Leave that column as the source sent it.");
            }
            former = former == null ? copyOf(record) : former;
            TextBuffer old = new TextBuffer();
            boolean staysNumber = now.isNumber() && before.matches("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");
            former.fields()
                    .setJson(
                            FieldPath.ROOT.child(column),
                            staysNumber ? old.append(before) : JsonText.quote(before, old));
        }
        return former;
    }

    private static FlowRecord copyOf(FlowRecord record) {
        return new FlowRecord(record.route()).load(record);
    }

    private @Nullable String attribute(FlowRecord record, String name) {
        return record.attributes().get(new AttributeName(name), scratch) ? scratch.string() : null;
    }

    private static @Nullable JsonSpan column(FlowRecord record, String name) {
        Document row = record.fields().document();
        return row.find(FieldPath.ROOT.child(name)) ? new JsonSpan(row.json().array(), row.start(), row.end()) : null;
    }

    private static void requireUnmasked(Fields row, String column) {
        if (row.attribute(FieldPath.ROOT, TableAttributes.MASKED) != null
                || row.attribute(FieldPath.ROOT.child(column), TableAttributes.MASKED) != null) {
            throw new RecordFault(
                            "KEY_MASKED",
                            "The key column " + Names.quote(column)
                                    + " is masked, so different rows could get the same document."
                                    + " Leave the key out of the mask stage, or set documentId.")
                    .stopping();
        }
    }

    /** The names in an attribute that has a JSON member for each column. The last is remembered, since rows come in runs. */
    private static final class ColumnList {
        private final AttributeName attribute;
        private final Value scratch = new Value();
        private String text = "";
        private List<String> names = List.of();

        ColumnList(String attribute) {
            this.attribute = new AttributeName(attribute);
        }

        List<String> of(FlowRecord record) {
            String now = record.attribute(attribute, scratch).string();
            if (!now.equals(text)) {
                try {
                    names = now.isEmpty()
                            ? List.of()
                            : List.copyOf(Documents.read(now).keySet());
                } catch (IOException e) {
                    throw new RecordFault(
                            "ELASTICSEARCH_ID",
                            "The attribute " + attribute
                                    + " is not a JSON object with a member for each column. Correct or remove it.");
                }
                text = now;
            }
            return names;
        }
    }
}
