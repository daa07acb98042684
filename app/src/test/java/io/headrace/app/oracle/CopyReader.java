package io.headrace.app.oracle;

import io.headrace.app.oracle.Table.Column;
import io.headrace.engine.io.Documents;
import io.headrace.rig.Lake;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads whole tables of a copy. */
interface CopyReader extends AutoCloseable {
    /** Each row's values in the form of {@link Cells}. It fails if the table or a column is missing. */
    List<Map<String, String>> rows(String table, List<Column> columns) throws SQLException;

    @Override
    default void close() throws SQLException {}

    static CopyReader of(Lake lake, String namespace) {
        return (table, columns) -> {
            String names = Documents.write(columns.stream().map(Column::name).toList());
            try {
                return lake.ask(
                                namespace + "." + table.toLowerCase(Locale.ROOT).replace(' ', '_'),
                                "table.scan(selected_fields=" + names + ").to_arrow().to_pylist()")
                        .valueStream()
                        .map(found -> {
                            Map<String, String> row = new LinkedHashMap<>();
                            columns.forEach(column -> row.put(
                                    column.name(),
                                    Cells.spell(found.get(column.name()).asText(null), column.type())));
                            return row;
                        })
                        .toList();
            } catch (IllegalStateException e) {
                throw new SQLException(e.getMessage(), e);
            }
        };
    }
}
