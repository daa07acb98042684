package io.headrace.plugins.jdbc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.kit.record.TableAttributes;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.SqlType;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.Vendor;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Describes tables, from the catalog for a full load and from the log's own messages afterwards. */
final class Relations {
    /** A domain stands for its base type, and a type that is not built in for text. */
    private static final String TYPE = """
            WITH RECURSIVE t (id, modifier, depth) AS (SELECT ?::oid, ?::int, 0
              UNION ALL SELECT typbasetype, typtypmod, depth + 1 FROM t JOIN pg_type ON oid = id AND typtype = 'd')
            SELECT CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN format_type(id, modifier) WHEN typcategory = 'A' THEN 'text[]' END
            FROM t JOIN pg_type ON oid = id ORDER BY depth DESC LIMIT 1""";

    private static final String COLUMNS = """
            SELECT attname, atttypid, atttypmod, attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]), atthasmissing
            FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
            LEFT JOIN pg_index ON indrelid = attrelid AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END
            WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum""";

    /** A table, and which of its columns the log's short old rows have. */
    record Relation(CapturedTable table, BitSet identity) {}

    private final Map<List<Long>, SqlType> types = new HashMap<>();
    private final SqlSession session;
    private final String database;

    Relations(SqlSession session) throws SQLException {
        this.session = session;
        this.database = session.connection.getCatalog();
    }

    CapturedTable describe(TableName name) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (List<String> row :
                session.rows(COLUMNS, session.one("SELECT ?::regclass::oid", name.sql(Vendor.POSTGRESQL)))) {
            columns.add(new Column(
                    row.get(0),
                    type(Long.parseLong(row.get(1)), Long.parseLong(row.get(2))),
                    row.get(3).equals("t"),
                    false));
        }
        return table(name, columns);
    }

    /** Reads a relation message after its id. */
    Relation read(int id, ByteBuffer message) throws SQLException {
        TableName name = new TableName(text(message), text(message));
        boolean isFull = message.get() == 'f';
        List<String> keys = !isFull ? List.of() : named(id, 3);
        BitSet identity = new BitSet();
        List<Column> columns = new ArrayList<>();
        for (int left = message.getShort(); left > 0; left--) {
            identity.set(columns.size(), (message.get() & 1) != 0);
            String column = text(message);
            SqlType type = type(Integer.toUnsignedLong(message.getInt()), message.getInt());
            columns.add(new Column(column, type, isFull ? keys.contains(column) : identity.get(columns.size()), false));
        }
        return new Relation(table(name, columns), identity);
    }

    /** The columns that were added with a default, which the old rows have without any change in the log. */
    List<String> filledSilently(int id) throws SQLException {
        return named(id, 4);
    }

    private List<String> named(int id, int flag) throws SQLException {
        return session.rows(COLUMNS, Integer.toUnsignedString(id)).stream()
                .filter(row -> row.get(flag).equals("t"))
                .map(row -> row.get(0))
                .toList();
    }

    private CapturedTable table(TableName name, List<Column> columns) {
        return new CapturedTable(
                name,
                columns,
                new TreeMap<>(Map.of(
                        TableAttributes.DATABASE,
                        database,
                        TableAttributes.VENDOR,
                        "PostgreSQL",
                        "postgres.cdc.schema",
                        name.schema(),
                        "postgres.cdc.table",
                        name.table())));
    }

    private SqlType type(long id, long modifier) throws SQLException {
        SqlType type = types.get(List.of(id, modifier));
        if (type == null) {
            String text = session.one(TYPE, Long.toString(id), Long.toString(modifier));
            type = SqlType.parse(text.isEmpty() ? "text" : text, Vendor.POSTGRESQL);
            types.put(List.of(id, modifier), type);
        }
        return type;
    }

    private static String text(ByteBuffer message) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (byte next = message.get(); next != 0; next = message.get()) {
            text.write(next);
        }
        return text.toString(UTF_8);
    }
}
