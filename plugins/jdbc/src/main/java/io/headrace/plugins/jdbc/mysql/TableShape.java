package io.headrace.plugins.jdbc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table's columns, as the source stores them.
 *
 * @param isLogged whether the log described the table. The catalog's account differs in small ways, so only two accounts from the log are compared.
 */
record TableShape(List<Column> columns, boolean isLogged) {
    static TableShape parse(String json) {
        if (json.isEmpty()) {
            return new TableShape(List.of(), false);
        }
        StoredDocument shape = StoredDocument.decode("A table's shape", json.getBytes(UTF_8));
        List<String> keys = shape.texts("keys");
        List<Column> columns = new ArrayList<>();
        shape.object("columns")
                .asTexts()
                .forEach((name, type) ->
                        columns.add(new Column(name, SqlType.parse(type, Vendor.MYSQL), keys.contains(name), false)));
        return new TableShape(columns, shape.flag("isLogged"));
    }

    String json() {
        Map<String, Object> types = new LinkedHashMap<>();
        columns.forEach(column -> types.put(column.name(), column.type().text()));
        List<String> keys =
                columns.stream().filter(Column::isKey).map(Column::name).toList();
        return new String(
                StoredDocument.encode(Documents.object("columns", types, "keys", keys, "isLogged", isLogged)), UTF_8);
    }

    /** Column names ignore case. */
    Optional<Column> column(String name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst();
    }
}
