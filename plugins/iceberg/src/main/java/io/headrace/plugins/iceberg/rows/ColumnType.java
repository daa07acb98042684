package io.headrace.plugins.iceberg.rows;

import io.headrace.engine.Names;
import io.headrace.engine.config.Written;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** A column's type as the config gives it, in Iceberg's words. */
public record ColumnType(Type type) implements Written {
    public static ColumnType parse(String text) {
        if (!text.matches(
                "boolean|int|long|float|double|date|time|timestamp|timestamptz|string|uuid|binary|decimal\\(([1-9]|[12]\\d|3[0-8]), ?\\d\\d?\\)")) {
            throw new IllegalArgumentException(Names.quote(text)
                    + " is not a column type. Use boolean, int, long, float, double, \"decimal(P, S)\" with up to 38 digits,"
                    + " date, time, timestamp, timestamptz, string, uuid or binary.");
        }
        return new ColumnType(Types.fromPrimitiveString(text));
    }

    @Override
    public String toString() {
        return type.toString();
    }
}
