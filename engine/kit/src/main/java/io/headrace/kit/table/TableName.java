package io.headrace.kit.table;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.util.Map;

/** A table's name. An empty schema is the connection's own. For MySQL, the schema is the database. */
public record TableName(String schema, String table) {
    public String sql(Vendor vendor) {
        return (schema.isEmpty() ? "" : vendor.quote(schema) + ".") + vendor.quote(table);
    }

    @Override
    public String toString() {
        return schema.isEmpty() ? table : schema + "." + table;
    }

    /** Reads the members {@code schema} and {@code table}. */
    public static TableName from(StoredDocument stored) {
        return new TableName(stored.text("schema"), stored.text("table"));
    }

    /** The members {@code schema} and {@code table}, followed by more names and values by turns. */
    public Map<String, Object> document(Object... more) {
        Map<String, Object> document = Documents.object("schema", schema, "table", table);
        document.putAll(Documents.object(more));
        return document;
    }
}
