package io.headrace.plugins.jdbc.mysql;

import static java.util.Objects.requireNonNull;

import io.headrace.kit.record.TableAttributes;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Questions for a MySQL or MariaDB server. A wrong setting is reported with the SQL that mends it. */
final class MySqlServer {
    /** Settings that must have these values, where the server has them. */
    private static final Map<String, String> NEEDED = new TreeMap<>(Map.of(
            "binlog_format",
            "ROW",
            "binlog_row_image",
            "FULL",
            "binlog_row_metadata",
            "FULL",
            "binlog_row_value_options",
            "",
            "log_bin_compress",
            "OFF",
            "binlog_transaction_compression",
            "OFF"));

    private static final Set<Integer> DENIED = Set.of(1044, 1045, 1227);

    final SqlSession session;
    final String product;
    final String ownSchema;
    private final Map<String, String> variables = new HashMap<>();
    private final Map<Integer, List<String>> collations = new HashMap<>();

    MySqlServer(SqlSession session) throws SQLException {
        this.session = session;
        this.product = session.product();
        this.ownSchema = session.one("SELECT DATABASE()");
        session.rows("SHOW GLOBAL VARIABLES").forEach(row -> variables.put(row.get(0), row.get(1)));
    }

    boolean isMariaDb() {
        return product.equals("MariaDB");
    }

    /** Tells this server from one that has taken over its address, in whose log the stored position means nothing. */
    String identity() {
        return variables.getOrDefault("server_uuid", variables.getOrDefault("server_id", ""));
    }

    boolean hasChecksums() {
        return !"NONE".equals(variables.get("binlog_checksum"));
    }

    void check() throws IOException {
        List<String> problems = new ArrayList<>();
        if (!"ON".equals(variables.get("log_bin"))) {
            problems.add(
                    "The binary log is off. Add log_bin and server_id to the server's option file, and restart it.");
        }
        if (!variables.containsKey("binlog_row_metadata")) {
            problems.add("The server cannot log column names. Use MySQL 8.0 or MariaDB 10.5, or later.");
        }
        NEEDED.forEach((name, value) -> {
            if (!variables.getOrDefault(name, value).equals(value)) {
                problems.add("%s is %s. Run: SET %s %1$s = '%s';%s"
                        .formatted(
                                name,
                                variables.get(name),
                                isMariaDb() ? "GLOBAL" : "PERSIST",
                                value,
                                isMariaDb() ? " and add it to the option file." : ""));
            }
        });
        if (!problems.isEmpty()) {
            throw new IOException(String.join(" ", problems));
        }
    }

    /** The GRANT to run if the error code says that a right is missing. Otherwise an empty string. */
    String advice(int errorCode) throws SQLException {
        return !DENIED.contains(errorCode)
                ? ""
                : " Run: GRANT SELECT, RELOAD, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO '"
                        + session.one("SELECT CURRENT_USER()").replaceFirst("@(?!.*@)", "'@'") + "';";
    }

    BinlogPosition present() throws SQLException {
        boolean isRenamed =
                !isMariaDb() && !variables.getOrDefault("version", "").matches("8\\.[01]\\..*");
        List<String> status = session.rows(isRenamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS")
                .get(0);
        return new BinlogPosition(status.get(0), Long.parseLong(status.get(1)));
    }

    boolean holds(BinlogPosition place) throws SQLException {
        return session.rows("SHOW BINARY LOGS").stream()
                .anyMatch(row -> row.get(0).equals(place.file()) && Long.parseLong(row.get(1)) >= place.offset());
    }

    List<TableName> tables() throws SQLException {
        return session
                .rows(
                        "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') ORDER BY 1, 2")
                .stream()
                .map(row -> new TableName(row.get(0), row.get(1)))
                .filter(name -> !isItsOwn(name))
                .toList();
    }

    static boolean isItsOwn(TableName name) {
        return Set.of("mysql", "sys", "performance_schema", "information_schema")
                .contains(name.schema());
    }

    /** A collation's character set, and the most bytes that a character takes in it. */
    List<String> charset(int collation) throws SQLException {
        for (String table : List.of("COLLATIONS", "COLLATION_CHARACTER_SET_APPLICABILITY")) {
            if (!collations.containsKey(collation)) {
                String sql = "SELECT CHARACTER_SET_NAME, MAXLEN FROM information_schema." + table
                        + " JOIN information_schema.CHARACTER_SETS USING (CHARACTER_SET_NAME) WHERE ID = ?";
                session.rows(sql, collation).forEach(row -> collations.putIfAbsent(collation, row));
            }
        }
        return requireNonNull(collations.get(collation));
    }

    CapturedTable table(TableName name, List<Column> columns) {
        return new CapturedTable(
                name,
                columns,
                new TreeMap<>(Map.of(TableAttributes.DATABASE, name.schema(), TableAttributes.VENDOR, product)));
    }
}
