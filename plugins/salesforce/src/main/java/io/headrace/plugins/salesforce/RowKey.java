package io.headrace.plugins.salesforce;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.util.Map;

/**
 * A row's place in the order of reading. The id breaks the ties between rows that share an offset.
 *
 * @param offset the offset field's value as Salesforce wrote it, or an empty string before the first row
 * @param id an empty string stands for a place after all rows with this offset
 */
record RowKey(String offset, String id) {
    static RowKey from(StoredDocument position) {
        return new RowKey(position.text("offset"), position.text("id"));
    }

    /** A new position that holds this key. */
    Map<String, Object> toPosition() {
        return Documents.object("offset", offset, "id", id);
    }
}
