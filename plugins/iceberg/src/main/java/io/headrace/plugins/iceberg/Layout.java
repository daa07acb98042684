package io.headrace.plugins.iceberg;

import io.headrace.engine.record.AttributeName;
import io.headrace.kit.record.TableAttributes;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;

/**
 * What a record's attributes say of its table. Records that say the same share one instance.
 *
 * @param types the columns' types at the source
 * @param keys the columns that find a row, or none if it is found by all of its values
 * @param keysBefore for each key column, the attribute that has its value before an update
 */
record Layout(
        Map<String, Type> types, List<String> keys, List<AttributeName> keysBefore, List<AttributeName> keysAfter) {
    Layout(Map<String, Type> types, List<String> keys) {
        this(types, keys, attributes(TableAttributes.KEY_BEFORE, keys), attributes(TableAttributes.KEY_AFTER, keys));
    }

    private static List<AttributeName> attributes(String prefix, List<String> keys) {
        return keys.stream().map(key -> new AttributeName(prefix + key)).toList();
    }
}
