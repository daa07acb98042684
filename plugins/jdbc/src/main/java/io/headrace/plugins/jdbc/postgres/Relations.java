package io.headrace.plugins.jdbc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Describes tables, from the catalog and from the log's own messages. */
final class Relations implements ShapeChange.Catalogue {
    /** A domain stands for its base type, and a type that is not built in for text. */
    private static final String TYPE = """
            WITH RECURSIVE t (id, modifier, depth) AS (SELECT ?::oid, ?::int, 0
              UNION ALL SELECT typbasetype, typtypmod, depth + 1 FROM t JOIN pg_type ON oid = id AND typtype = 'd')
            SELECT CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN format_type(id, modifier) WHEN typcategory = 'A' THEN 'text[]' END
            FROM t JOIN pg_type ON oid = id ORDER BY depth DESC LIMIT 1""";

    /** A table that was made as a partition got its row type and its parent in one transaction, and still has its first file. */
    private static final String WAS_MADE_AS_PARTITION = """
            SELECT t.xmin = h.xmin AND c.relfilenode = c.oid, has_table_privilege(c.oid, 'SELECT'), c.oid::regclass, h.xmin
            FROM pg_class c JOIN pg_type t ON t.oid = c.reltype JOIN pg_inherits h ON inhrelid = c.oid WHERE c.oid = ?::oid""";

    /** A column of a relation message. */
    record LoggedColumn(String name, long type, long modifier, boolean isIdentity) {}

    /** A relation message. With {@code isFull}, the table has replica identity full. */
    record Relation(long id, TableName name, boolean isFull, List<LoggedColumn> columns) {
        static Relation read(ByteBuffer message) {
            long id = Integer.toUnsignedLong(message.getInt());
            TableName name = new TableName(text(message), text(message));
            boolean isFull = message.get() == 'f';
            List<LoggedColumn> columns = new ArrayList<>();
            for (int left = message.getShort(); left > 0; left--) {
                boolean isIdentity = (message.get() & 1) != 0;
                columns.add(new LoggedColumn(
                        text(message), Integer.toUnsignedLong(message.getInt()), message.getInt(), isIdentity));
            }
            return new Relation(id, name, isFull, columns);
        }

        /** Whether the message has this shape's columns. A publication may add generated ones, which {@code others} names. */
        boolean matches(TableShape shape, Collection<String> others) {
            return columns.stream()
                    .filter(column -> !others.contains(column.name))
                    .map(column -> List.of(column.name, column.type, column.modifier))
                    .toList()
                    .equals(shape.attributes().stream()
                            .filter(TableShape.Attribute::isLogged)
                            .map(column -> List.of(column.name(), column.type(), column.modifier()))
                            .toList());
        }
    }

    private final Map<List<Long>, SqlType> types = new HashMap<>();
    private final SqlSession session;
    private final String publication;
    private final String database;

    Relations(SqlSession session, String publication) throws SQLException {
        this.session = session;
        this.publication = publication;
        this.database = session.connection.getCatalog();
    }

    /** The shapes of those of these tables that exist, by id. */
    Map<Long, TableShape> shapes(Collection<Long> ids) throws SQLException {
        Map<Long, TableShape> shapes = new HashMap<>();
        for (List<String> row : session.rows(TableShape.QUERY, publication, publication, array(ids))) {
            shapes.put(Long.parseLong(row.get(0)), TableShape.parse(row.get(1)));
        }
        return shapes;
    }

    /** The generated columns of these tables, each as its table and its own name. */
    List<List<String>> generated(Collection<Long> ids) throws SQLException {
        return session.rows(
                "SELECT attrelid::regclass::text, attname FROM pg_attribute WHERE attrelid = ANY (?::oid[]) AND attgenerated <> '' AND NOT attisdropped ORDER BY 1, 2",
                array(ids));
    }

    CapturedTable describe(TableName name, @Nullable TableShape shape) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (TableShape.Attribute column : shape == null ? List.<TableShape.Attribute>of() : shape.attributes()) {
            columns.add(
                    new Column(column.name(), type(column.type(), column.modifier()), column.keyPlace() > 0, false));
        }
        return table(name, columns, shape);
    }

    /** With identity full the message does not name the key, so that is the shape's. */
    CapturedTable describe(Relation relation, TableShape shape) throws SQLException {
        List<String> keys =
                shape.keyAttributes().stream().map(TableShape.Attribute::name).toList();
        boolean namesKey = !relation.isFull && relation.columns.stream().anyMatch(LoggedColumn::isIdentity);
        List<Column> columns = new ArrayList<>();
        for (LoggedColumn column : relation.columns) {
            columns.add(new Column(
                    column.name,
                    type(column.type, column.modifier),
                    namesKey ? column.isIdentity : keys.contains(column.name),
                    false));
        }
        return table(relation.name, columns, shape);
    }

    @Override
    public SqlType type(long id, long modifier) throws SQLException {
        SqlType type = types.get(List.of(id, modifier));
        if (type == null) {
            String text = session.one(TYPE, Long.toString(id), Long.toString(modifier));
            type = SqlType.parse(text.isEmpty() ? "text" : text, Vendor.POSTGRESQL);
            types.put(List.of(id, modifier), type);
        }
        return type;
    }

    /** The transaction that made and attached a table may also have filled it in between. */
    @Override
    public boolean wasAttachedEmpty(String leaf) throws SQLException {
        List<String> row =
                session.rows(WAS_MADE_AS_PARTITION, leaf).stream().findFirst().orElse(List.of("f"));
        return row.get(0).equals("t")
                && (row.get(1).equals("f")
                        || session.one("SELECT 1 FROM " + row.get(2) + " WHERE xmin = ?::xid LIMIT 1", row.get(3))
                                .isEmpty());
    }

    private CapturedTable table(TableName name, List<Column> columns, @Nullable TableShape shape) {
        Map<String, String> attributes = new TreeMap<>(Map.of(
                TableAttributes.DATABASE,
                database,
                TableAttributes.VENDOR,
                "PostgreSQL",
                "postgres.cdc.schema",
                name.schema(),
                "postgres.cdc.table",
                name.table()));
        if (shape != null && shape.isDeferrable()) {
            attributes.put(TableAttributes.KEY_DEFERRABLE, "true");
        }
        return new CapturedTable(name, columns, attributes);
    }

    private static String array(Collection<Long> ids) {
        return ids.stream().map(String::valueOf).collect(Collectors.joining(",", "{", "}"));
    }

    private static String text(ByteBuffer message) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (byte next = message.get(); next != 0; next = message.get()) {
            text.write(next);
        }
        return text.toString(UTF_8);
    }
}
