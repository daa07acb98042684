package io.headrace.plugins.jdbc.mysql;

import static java.util.Objects.requireNonNull;

import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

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

    /** What {@link #periodEnd} gives for a system-versioned table that does not declare its period's columns. */
    static final String HIDDEN_PERIOD = " ";

    private static final Set<Integer> DENIED = Set.of(1044, 1045, 1227);

    final SqlSession session;
    final String product;
    final String ownSchema;
    private final Map<String, String> variables = new HashMap<>();
    private final Map<Integer, List<String>> collations = new HashMap<>();

    MySqlServer(SqlSession session) throws SQLException {
        this.session = session;
        session.limitLockWaits();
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

    /** Whether the log has the rows that foreign keys change, as MySQL's has from version 9.6. */
    boolean logsCascades() {
        return "OFF".equals(variables.get("innodb_native_foreign_keys"));
    }

    /** A name from a statement, as the server stores it. */
    TableName stored(TableName name) {
        return variables.getOrDefault("lower_case_table_names", "0").equals("1")
                ? new TableName(
                        name.schema().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT))
                : name;
    }

    void check() throws SQLException, IOException {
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
        String relays = variables.containsKey("log_replica_updates") ? "log_replica_updates" : "log_slave_updates";
        if ("OFF".equals(variables.get(relays)) && isReplica()) {
            problems.add("The server is a replica, and its log leaves out what it replicates. Add " + relays
                    + " to its option file, and restart it.");
        }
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
        List<String> status = status();
        return new BinlogPosition(status.get(0), Long.parseLong(status.get(1)));
    }

    /** Says why the log has no changes of this database, or nothing if it has. */
    String whyUnlogged(String schema) throws SQLException {
        List<String> status = status();
        boolean isLogged = (status.get(2).isEmpty()
                        || List.of(status.get(2).split(",", -1)).contains(schema))
                && !List.of(status.get(3).split(",", -1)).contains(schema);
        return isLogged
                ? ""
                : "The binary log leaves out the database " + schema
                        + ". Change binlog_do_db or binlog_ignore_db in the server's option file, and restart it.";
    }

    /** The transactions before this place. MySQL can name only those before its present place, which are exact from there on. */
    Gtids gtidsAt(BinlogPosition place) throws SQLException {
        if (isMariaDb()) {
            return new Gtids(true, session.one("SELECT BINLOG_GTID_POS(?, ?)", place.file(), place.offset()), 0);
        }
        String executed = session.one("SELECT @@global.gtid_executed").replace("\n", "");
        return new Gtids(
                false,
                executed,
                "ON".equals(variables.get("gtid_mode")) ? present().order() : Long.MAX_VALUE);
    }

    /** Whether the server has all these transactions. */
    boolean hasAll(String gtids) throws SQLException {
        if (!isMariaDb()) {
            return session.one("SELECT GTID_SUBSET(?, @@global.gtid_executed)", gtids)
                    .equals("1");
        }
        List<String[]> own = Stream.of(
                        session.one("SELECT @@global.gtid_current_pos").split(",", -1))
                .map(id -> id.split("-", -1))
                .toList();
        return Stream.of(gtids.split(",", -1))
                .map(id -> id.split("-", -1))
                .allMatch(read -> own.stream()
                        .anyMatch(has -> has[0].equals(read[0])
                                && Long.parseUnsignedLong(has[2]) >= Long.parseUnsignedLong(read[2])));
    }

    /** The start of the oldest file of the log. */
    BinlogPosition oldest() throws SQLException {
        return new BinlogPosition(session.one("SHOW BINARY LOGS"), 0);
    }

    /** The table's columns with their types as the log gives them, or none if it does not exist. */
    List<Column> columns(SqlSession on, TableName name) throws SQLException {
        String periodEnd = periodEnd(on, name);
        return Catalog.columns(on, name).stream()
                .map(column -> new Column(
                        column.name(),
                        asLogged(column.type()),
                        column.isKey() && !column.name().equals(periodEnd),
                        false))
                .toList();
    }

    /** The column that ends a row's period if the table is system-versioned, or else an empty string. */
    String periodEnd(SqlSession on, TableName name) throws SQLException {
        String where = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND ";
        if (!isMariaDb()
                || on.one(
                                "SELECT 1 FROM information_schema.TABLES" + where + "TABLE_TYPE = 'SYSTEM VERSIONED'",
                                name.schema(),
                                name.table())
                        .isEmpty()) {
            return "";
        }
        String declared = on.one(
                "SELECT COLUMN_NAME FROM information_schema.COLUMNS" + where + "GENERATION_EXPRESSION = 'ROW END'",
                name.schema(),
                name.table());
        return declared.isEmpty() ? HIDDEN_PERIOD : declared;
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

    private List<String> status() throws SQLException {
        boolean isRenamed =
                !isMariaDb() && !variables.getOrDefault("version", "").matches("8\\.[01]\\..*");
        return session.rows(isRenamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS")
                .get(0);
    }

    /** For a user who may not ask, a server that is read-only counts as a replica. */
    private boolean isReplica() throws SQLException {
        try {
            return !session.rows(
                            isMariaDb()
                                    ? "SHOW ALL SLAVES STATUS"
                                    : variables.containsKey("log_replica_updates")
                                            ? "SHOW REPLICA STATUS"
                                            : "SHOW SLAVE STATUS")
                    .isEmpty();
        } catch (SQLException e) {
            if (!DENIED.contains(e.getErrorCode())) {
                throw e;
            }
            return "ON".equals(variables.get("read_only"));
        }
    }

    private static SqlType asLogged(SqlType type) {
        String text = type.text()
                .replaceFirst("^(\\w*int|year|float|double)\\([\\d,]+\\)", "$1")
                .replace(" zerofill", "");
        return SqlType.parse(
                text.startsWith("enum(") ? TableMap.ENUM_AS : text.startsWith("set(") ? TableMap.SET_AS : text,
                Vendor.MYSQL);
    }
}
