package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.record.Operation;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Captured rows on their way to one PostgreSQL table whose columns are those of their source, so that no value needs a
 * check here. Rows that can only be new go by COPY. Other changes are netted by key, and go as one delete and one upsert.
 */
final class BulkTable {
    final TableName name;

    /** Whether the table has triggers or foreign keys, which must be off. */
    final boolean needsQuiet;

    /** Lines of COPY that are yet to be sent. They precede the netted changes. */
    final TextBuffer lines = new TextBuffer();

    final String copySql;

    private final NetChanges net = new NetChanges();
    private final Members member = new Members();
    private final TextBuffer key = new TextBuffer();
    private final boolean[] isBytes;
    private final boolean[] isKey;
    private final int keyCount;
    private final boolean isEmptyAtFirst;
    private final String upsertSql;
    private final String deleteSql;

    private BulkTable(
            TargetTable table, TableRow described, List<String> keys, boolean isEmptyAtFirst, boolean needsQuiet) {
        Vendor sql = Vendor.POSTGRESQL;
        List<String> columns = List.copyOf(described.declared().keySet());
        this.name = table.name;
        this.needsQuiet = needsQuiet;
        this.isEmptyAtFirst = isEmptyAtFirst;
        this.keyCount = keys.size();
        this.isBytes = new boolean[columns.size()];
        this.isKey = new boolean[columns.size()];
        StringJoiner members = new StringJoiner(", ", " json_to_recordset(?::json) AS x(", ")");
        StringJoiner keyMembers = new StringJoiner(", ", " json_to_recordset(?::json) AS x(", ")");
        StringJoiner values = new StringJoiner(", ");
        StringJoiner matches = new StringJoiner(" AND ");
        StringJoiner updates = new StringJoiner(", ", "UPDATE SET ", "").setEmptyValue("NOTHING");
        for (int i = 0; i < columns.size(); i++) {
            String column = sql.quote(columns.get(i));
            String type = requireNonNull(table.named(columns.get(i))).type().text();
            SqlType.SqlKind kind =
                    requireNonNull(described.declared().get(columns.get(i))).kind();
            isBytes[i] = kind == SqlType.SqlKind.BYTES;
            isKey[i] = keys.contains(columns.get(i));
            // A record has bytes in Base64, and a JSON column's value in a string.
            String declaration = column + " " + (isBytes[i] || kind == SqlType.SqlKind.JSON ? "text" : type);
            String value = isBytes[i]
                    ? "decode(x." + column + ", 'base64')"
                    : "x." + column + (kind == SqlType.SqlKind.JSON ? "::" + type : "");
            members.add(declaration);
            values.add(value);
            if (isKey[i]) {
                keyMembers.add(declaration);
                matches.add("t." + column + " = " + value);
            } else {
                updates.add(column + " = EXCLUDED." + column);
            }
        }
        this.copySql = "COPY " + table.name.sql(sql) + " (" + sql.quote(columns) + ") FROM STDIN";
        this.upsertSql = "INSERT INTO " + table.sql + " (" + sql.quote(columns) + ") OVERRIDING SYSTEM VALUE SELECT "
                + values + " FROM" + members + " ON CONFLICT (" + sql.quote(keys) + ") DO " + updates;
        this.deleteSql = "DELETE FROM " + table.sql + " t USING" + keyMembers + " WHERE " + matches;
    }

    /**
     * Returns null if the table's rows must be written one by one.
     *
     * @param isEmptyAtFirst whether no row of a load can be in the table already
     */
    static @Nullable BulkTable of(
            TargetTable table, TableRow described, List<String> keys, boolean isEmptyAtFirst, boolean needsQuiet) {
        boolean fits = table.vendor == Vendor.POSTGRESQL
                && Set.copyOf(keys).equals(Set.copyOf(table.primaryKey))
                && Set.copyOf(keys).equals(Set.copyOf(described.keys()))
                && described.declared().entrySet().stream()
                        .allMatch(column -> takes(table.named(column.getKey()), column.getValue()));
        return fits ? new BulkTable(table, described, keys, isEmptyAtFirst, needsQuiet) : null;
    }

    /** Takes a change whose key stays as it is, and returns false if it must be written by itself. */
    boolean add(Operation operation, TextBuffer row) {
        if (keyCount == 0 || (operation == Operation.LOAD && isEmptyAtFirst && net.isEmpty())) {
            return (operation == Operation.LOAD || operation == Operation.INSERT) && addLine(row.array());
        }
        byte[] json = row.array();
        int count = 0;
        key.clear();
        for (member.wrap(json, 0); member.next(); count++) {
            if (count < isKey.length && isKey[count]) {
                key.append(json, member.valueStart(), member.valueEnd()).append(',');
            }
        }
        if (count != isKey.length) {
            if (operation != Operation.DELETE || count != keyCount) {
                return false;
            }
            key.clear();
            for (member.wrap(json, 0); member.next(); ) { // A delete that has only its key.
                key.append(json, member.valueStart(), member.valueEnd()).append(',');
            }
        }
        net.put(key, row, operation == Operation.DELETE);
        return true;
    }

    /** About how much memory the unsent changes take. */
    int bytes() {
        return lines.length() + net.bytes();
    }

    void sendNet(SqlSession session) throws SQLException {
        for (boolean deletes : new boolean[] {true, false}) {
            String rows = net.rows(deletes);
            if (!rows.isEmpty()) {
                session.update(deletes ? deleteSql : upsertSql, rows);
            }
        }
        net.clear();
    }

    /** A user's own type is read from text, as it is when rows are written one by one. */
    private static boolean takes(@Nullable Column column, SqlType declared) {
        if (column == null || column.isGenerated()) {
            return false;
        }
        SqlType type = column.type();
        boolean isUsers = type.kind() == SqlType.SqlKind.OTHER
                && declared.kind() != SqlType.SqlKind.BYTES
                && !Quirks.LOSSY_IN_POSTGRES.contains(type.text());
        // Two spellings of such a key could be one key to the server.
        boolean isPlainKey = !column.isKey()
                || type.kind() != SqlType.SqlKind.OTHER
                || type.text().equals("uuid");
        return isPlainKey && (isUsers || type.text().equals(TypeNames.of(declared, Vendor.POSTGRESQL, false)));
    }

    /** COPY reads every escape of a JSON string but the one by number, so most values are copied as they are. */
    private boolean addLine(byte[] json) {
        int start = lines.length();
        int count = 0;
        for (member.wrap(json, 0); member.next() && count < isBytes.length; count++) {
            int from = member.valueStart();
            int to = member.valueEnd();
            if (json[from] == 'n') {
                lines.append('\\').append('N');
            } else if (json[from] != '"') {
                lines.append(json, from, to);
            } else if (isBytes[count]) {
                lines.append("\\\\x")
                        .append(HexFormat.of()
                                .formatHex(Base64.getDecoder().decode(Arrays.copyOfRange(json, from + 1, to - 1))));
            } else if (hasNumberedEscape(json, from, to)) {
                break;
            } else {
                lines.append(json, from + 1, to - 1);
            }
            lines.append(count == isBytes.length - 1 ? '\n' : '\t');
        }
        if (count != isBytes.length) {
            lines.truncate(start);
        }
        return count == isBytes.length;
    }

    private static boolean hasNumberedEscape(byte[] json, int from, int to) {
        for (int i = from; i < to; i++) {
            if (json[i] == '\\' && json[++i] == 'u') {
                return true;
            }
        }
        return false;
    }
}
