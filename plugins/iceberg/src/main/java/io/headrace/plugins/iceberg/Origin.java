package io.headrace.plugins.iceberg;

import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.table.TableName;
import java.util.Map;

/** A table of a source, whose changes arrive here. */
record Origin(String source, TableName table) {
    static Origin from(StoredDocument stored) {
        return new Origin(stored.text("source"), TableName.from(stored));
    }

    Map<String, Object> document() {
        return table.document("source", source);
    }
}
