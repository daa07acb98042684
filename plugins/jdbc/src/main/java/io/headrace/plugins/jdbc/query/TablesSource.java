package io.headrace.plugins.jdbc.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.source.Inlet;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.SqlSource;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Reads what each table has gained at each poll. A table with neither key nor offset column is read once. */
final class TablesSource extends SqlSource {
    private static final Set<String> SYSTEM_SCHEMAS =
            Set.of("information_schema", "pg_catalog", "performance_schema", "mysql", "sys");

    private final TablesType.Config config;

    private final Set<TableName> announced = new HashSet<>();

    TablesSource(TablesType.Config config, Inlet inlet) {
        super(config.database(), inlet);
        this.config = config;
    }

    @Override
    public Duration pause() {
        return config.interval();
    }

    @Override
    protected boolean fetch() throws SQLException, IOException {
        SqlSession open = session();
        Map<String, List<String>> finished = new LinkedHashMap<>();
        for (TableName table : tables(open, config.tables())) {
            if (!inlet.isStopping() && read(open, table)) {
                finished.computeIfAbsent(table.schema(), unused -> new ArrayList<>())
                        .add(table.table());
            }
        }
        if (!finished.isEmpty() && !inlet.isStopping()) {
            finished.forEach((schema, tables) ->
                    inlet.addEvent("schema-finished", 1, Documents.object("schema", schema, "tables", tables)));
            inlet.addEvent("no-more-data", 2, Map.of());
            inlet.commit("run", Map.of());
        }
        return false;
    }

    static List<TableName> tables(SqlSession open, List<TablePattern> patterns) throws SQLException {
        boolean isMySql = open.vendor == Vendor.MYSQL;
        String ownSchema = requireNonNullElse(isMySql ? open.connection.getCatalog() : open.connection.getSchema(), "")
                .stripTrailing();
        String product = open.product();
        List<TableName> all = new ArrayList<>();
        try (ResultSet found = open.connection
                .getMetaData()
                .getTables(isMySql ? null : open.connection.getCatalog(), null, "%", new String[] {"TABLE", "BASE TABLE"
                })) {
            while (found.next()) {
                all.add(new TableName(
                        requireNonNullElse(found.getString(isMySql ? "TABLE_CAT" : "TABLE_SCHEM"), "")
                                .stripTrailing(), // Db2 pads it.
                        found.getString("TABLE_NAME")));
            }
        }
        all.removeIf(name ->
                SYSTEM_SCHEMAS.contains(name.schema().toLowerCase(Locale.ROOT)) || Products.isItsOwn(product, name));
        Optional<String> unmatched = TablePattern.unmatched(patterns, all, ownSchema);
        if (unmatched.isPresent()) {
            throw new SQLException(unmatched.get());
        }
        return all.stream()
                .filter(name -> TablePattern.matches(patterns, name, ownSchema))
                .toList();
    }

    /** Returns whether the table was read to its end, and either had new rows or is read for the first time. */
    private boolean read(SqlSession open, TableName table) throws SQLException, IOException {
        String name = "table/" + UUID.nameUUIDFromBytes(table.toString().getBytes(UTF_8));
        List<String> keys = keys(open, table);
        List<String> order = Stream.concat(offsetColumn(open, table).stream(), keys.stream())
                .distinct()
                .toList();
        if (order.isEmpty() && inlet.position(name + "/whole") != null) {
            return false;
        }
        Scan scan = new Scan(inlet, config.stream(), name, order);
        List<Offset> values = new ArrayList<>();
        String sql = "SELECT * FROM " + table.sql(open.vendor) + beyond(open.vendor, order, scan.offsets(), values)
                + (order.isEmpty() ? "" : " ORDER BY " + open.vendor.quote(order));
        if (!scan.run(open, sql, values, result -> describe(open, table, keys, result))
                || (!announced.add(table) && scan.count() == 0)) {
            return false;
        }
        inlet.addEvent("table-finished", 1, Documents.object("schema", table.schema(), "table", table.table()));
        if (order.isEmpty()) {
            inlet.commit(name + "/whole", Map.of());
        } else {
            scan.commit();
        }
        return true;
    }

    /** The rows that sort after the offsets, spelt out since few databases compare lists. It adds what is to be bound. */
    private static String beyond(Vendor vendor, List<String> order, List<Offset> offsets, List<Offset> values) {
        StringJoiner cases = new StringJoiner(" OR ", " WHERE ", "").setEmptyValue("");
        for (int last = 0; last < offsets.size(); last++) {
            StringJoiner terms = new StringJoiner(" AND ", "(", ")");
            for (int i = 0; i <= last; i++) {
                terms.add(vendor.quote(order.get(i)) + (i < last ? " = ?" : " > ?"));
                values.add(offsets.get(i));
            }
            cases.add(terms.toString());
        }
        return cases.toString();
    }

    private Optional<String> offsetColumn(SqlSession open, TableName table) throws SQLException {
        if (config.offsetColumn() == null) {
            return Optional.empty();
        }
        try (Statement statement = open.connection.createStatement();
                ResultSet none = statement.executeQuery("SELECT * FROM " + table.sql(open.vendor) + " WHERE 1 = 0")) {
            Optional<String> found = new QueryResult(none, open.vendor)
                    .column(config.offsetColumn())
                    .map(Column::name);
            if (found.isEmpty() && !announced.contains(table)) {
                inlet.warn(table + " has no column " + Names.quote(config.offsetColumn())
                        + ", so it goes by its primary key. Without one, it is read only once.");
            }
            return found;
        }
    }

    private static List<String> keys(SqlSession open, TableName table) throws SQLException {
        boolean isMySql = open.vendor == Vendor.MYSQL;
        Map<Integer, String> keys = new TreeMap<>();
        try (ResultSet found = open.connection
                .getMetaData()
                .getPrimaryKeys(
                        isMySql ? table.schema() : open.connection.getCatalog(),
                        isMySql || table.schema().isEmpty() ? null : table.schema(),
                        table.table())) {
            while (found.next()) {
                keys.put(found.getInt("KEY_SEQ"), found.getString("COLUMN_NAME"));
            }
        }
        return List.copyOf(keys.values());
    }

    private static Map<String, String> describe(SqlSession open, TableName table, List<String> keys, QueryResult result)
            throws SQLException {
        Map<String, Object> key = new LinkedHashMap<>();
        keys.forEach(name -> result.column(name)
                .ifPresent(column -> key.put(name, column.type().asKey())));
        Map<String, String> attributes = new LinkedHashMap<>();
        attributes.put(TableAttributes.SCHEMA, table.schema());
        attributes.put(TableAttributes.TABLE, table.table());
        attributes.put(TableAttributes.KEY, Documents.write(key));
        attributes.put("jdbc.partition", table.toString());
        attributes.put("jdbc.threadNumber", "0");
        result.describe("jdbc.", attributes);
        Products.describe(open, attributes);
        return attributes;
    }
}
