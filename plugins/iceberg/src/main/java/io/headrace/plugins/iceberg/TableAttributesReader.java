package io.headrace.plugins.iceberg;

import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.HeaderMemo;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.ChangeMode;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.iceberg.rows.ColumnTypes;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a record's attributes say of its table. The records of one request or one captured table share those attributes, so
 * they are read once for all of them. For one thread at a time.
 */
final class TableAttributesReader {
    /**
     * What the attributes say.
     *
     * @param origin the source table, or null if they name none
     * @param table the table that the record goes to, unless the config names one
     */
    record Said(String source, String stream, @Nullable Origin origin, TableName table, Layout layout) {}

    private static final AttributeName TABLE = new AttributeName(TableAttributes.TABLE);
    private static final AttributeName SCHEMA = new AttributeName(TableAttributes.SCHEMA);
    private static final AttributeName VENDOR = new AttributeName(TableAttributes.VENDOR);
    private static final AttributeName KEY = new AttributeName(TableAttributes.KEY);
    private static final AttributeName TYPES = new AttributeName(TableAttributes.TYPES);
    private static final AttributeName KEY_DEFERRABLE = new AttributeName(TableAttributes.KEY_DEFERRABLE);
    private static final int MAX_REMEMBERED = 4096;

    private final IcebergType.Config config;
    private final Map<List<String>, Layout> layouts = new HashMap<>();
    private final HeaderMemo<Said> byBytes = new HeaderMemo<>();
    private final Value value = new Value();
    private @Nullable Said last;
    private long lastStamp;

    TableAttributesReader(IcebergType.Config config) {
        this.config = config;
    }

    /** {@code isAsCaptured} says that no stage has changed the record since its CDC source made it. */
    Said read(FlowRecord record, boolean isAsCaptured) {
        HeaderMap shared = record.sharedHeaders();
        if (!isAsCaptured && record.ownHeaders().length() > 0) {
            return readAll(record);
        }
        Said said =
                shared.stamp() != 0 && shared.stamp() == lastStamp ? last : isAsCaptured ? byBytes.get(shared) : null;
        if (said == null || !said.source.equals(record.source()) || !said.stream.equals(record.stream())) {
            said = readAll(record);
            if (isAsCaptured) {
                byBytes.put(shared, said);
            }
        }
        last = said;
        lastStamp = shared.stamp();
        return said;
    }

    private Said readAll(FlowRecord record) {
        if (layouts.size() > MAX_REMEMBERED) {
            layouts.clear();
        }
        TableName named = new TableName(attribute(record, SCHEMA), attribute(record, TABLE));
        Layout layout = layouts.computeIfAbsent(
                List.of(
                        attribute(record, TYPES),
                        attribute(record, VENDOR),
                        attribute(record, KEY_DEFERRABLE).equals("true") ? "" : attribute(record, KEY)),
                texts -> layout(texts.get(0), Vendor.named(texts.get(1)), texts.get(2)));
        return new Said(
                record.source(),
                record.stream(),
                named.table().isEmpty() ? null : new Origin(record.source(), named),
                new TableName(
                        Addressing.namespace(named.schema()),
                        (named.table().isEmpty() ? record.stream() : named.table()) + config.mode().suffix),
                layout);
    }

    private Layout layout(String typesJson, Vendor vendor, String keyJson) {
        Map<String, Type> types = new LinkedHashMap<>();
        object(TYPES, typesJson)
                .forEach((column, type) -> types.put(column, ColumnTypes.of(SqlType.parse(type.toString(), vendor))));
        List<String> keys =
                config.keys().isEmpty() ? List.copyOf(object(KEY, keyJson).keySet()) : config.keys();
        return new Layout(types, config.mode() == ChangeMode.APPEND ? List.of() : keys);
    }

    private String attribute(FlowRecord record, AttributeName name) {
        return record.attribute(name, value).string();
    }

    private static Map<String, Object> object(AttributeName name, String json) {
        try {
            return json.isEmpty() ? Map.of() : Documents.read(json);
        } catch (IOException e) {
            throw new RecordFault(
                    "ATTRIBUTE_INVALID",
                    "The attribute " + name + " is not a JSON object. Correct or unset it in an expression stage.");
        }
    }
}
