package io.headrace.plugins.jdbc.mysql;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.event.EventType;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.Inlet;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.TablePattern;
import io.headrace.plugins.jdbc.capture.Capture;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.Loads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Turns the binary log's events into records, and knows how far that has got. */
final class Binlog {
    private static final int CHECKSUM_BYTES = 4;
    private static final int TABLE_ID_BYTES = 6;
    private static final int MAX_TABLE_MAPS = 4096;
    private static final long MICROS_PER_SECOND = 1_000_000;

    /** The codes of MariaDB's compressed events, which the connector does not name. */
    private static final int FIRST_MARIADB_COMPRESSED = 165;

    private static final int LAST_MARIADB_COMPRESSED = 171;

    private final Map<ByteBuffer, TableMap> described = new HashMap<>();
    private final Map<Long, TableMap> inTransaction = new HashMap<>();
    private final MySqlServer server;
    private final Capture capture;
    private final Loads loads;
    private final ChangeLog log;
    private final Inlet inlet;

    /** Where the transaction in hand starts, or else the next one. */
    private BinlogPosition place;

    /** When the current log file was begun, or 0. A reset of the log reuses file names, but not this time. */
    private long begun;

    private long rowsStored;
    private boolean hasChecksums;
    private boolean isOpen;
    private boolean awaitsCommit;
    private String transactionId = "";
    private long commitMicros;
    private long eventMicros;
    private long eventEnd;

    Binlog(StoredDocument position, MySqlServer server, Capture capture, Loads loads, ChangeLog log, Inlet inlet) {
        this.place = new BinlogPosition(position.text("file"), position.whole("offset"));
        this.begun = position.whole("begun");
        this.rowsStored = position.whole("rows");
        this.hasChecksums = server.hasChecksums();
        this.server = server;
        this.capture = capture;
        this.loads = loads;
        this.log = log;
        this.inlet = inlet;
    }

    static Map<String, Object> position(MySqlServer server, BinlogPosition place, long begun, long rows) {
        return Documents.object(
                "server",
                server.identity(),
                "file",
                place.file(),
                "offset",
                place.offset(),
                "begun",
                begun,
                "rows",
                rows);
    }

    Map<String, Object> position() {
        return position(server, place, begun, isOpen ? log.rowsAdded() : rowsStored);
    }

    BinlogPosition place() {
        return place;
    }

    boolean isBetweenTransactions() {
        return !isOpen && rowsStored == 0;
    }

    void take(byte[] bytes) throws SQLException, IOException {
        ByteBuffer event = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
        eventMicros = BinlogBytes.little(event, 4) * MICROS_PER_SECOND;
        int code = event.get() & 0xFF;
        int serverId = event.getInt();
        eventEnd = BinlogBytes.little(event.position(event.position() + Integer.BYTES), 4);
        event.position(BinlogFeed.HEADER_BYTES).limit(bytes.length - (hasChecksums ? CHECKSUM_BYTES : 0));
        EventType type = requireNonNullElse(EventType.byEventNumber(code), EventType.UNKNOWN);
        switch (type) {
            case HEARTBEAT, HEARTBEAT_V2 -> eventEnd = 0;
            case ROTATE -> rotate(event.getLong(), new String(BinlogBytes.bytes(event, event.remaining()), UTF_8));
            case FORMAT_DESCRIPTION -> openFile(bytes[bytes.length - CHECKSUM_BYTES - 1] != 0);
            case MARIADB_GTID -> {
                long sequence = event.getLong();
                begin((long) event.getInt() << Integer.SIZE | Integer.toUnsignedLong(serverId), sequence, eventMicros);
                awaitsCommit = (event.get() & 1) == 0;
            }
            case GTID ->
                begin(
                        Long.reverseBytes(event.getLong(event.position() + 1)),
                        event.getLong(event.position() + 17),
                        commitMicros(event));
            case ANONYMOUS_GTID -> begin(0, place.order(), commitMicros(event));
            case GTID_TAGGED -> begin(0, place.order(), eventMicros);
            case QUERY -> query(event);
            case XID, XA_PREPARE -> end();
            case TABLE_MAP -> map(event);
            case WRITE_ROWS, EXT_WRITE_ROWS -> rows(Operation.INSERT, event, type == EventType.EXT_WRITE_ROWS);
            case UPDATE_ROWS, EXT_UPDATE_ROWS -> rows(Operation.UPDATE, event, type == EventType.EXT_UPDATE_ROWS);
            case DELETE_ROWS, EXT_DELETE_ROWS -> rows(Operation.DELETE, event, type == EventType.EXT_DELETE_ROWS);
            case INCIDENT -> throw gap("the server says that it lost some changes");
            case PARTIAL_UPDATE_ROWS_EVENT -> {
                if (inTransaction.containsKey(BinlogBytes.little(event, TABLE_ID_BYTES))) {
                    throw gap("a client logged part of a JSON value. Keep binlog_row_value_options empty");
                }
            }
            default -> {
                if (type == EventType.TRANSACTION_PAYLOAD
                        || (code >= FIRST_MARIADB_COMPRESSED && code <= LAST_MARIADB_COMPRESSED)) {
                    throw gap("an event is compressed. Keep the binary log's compression off");
                }
            }
        }
        if (!isOpen && eventEnd > place.offset()) {
            place = new BinlogPosition(place.file(), eventEnd);
        }
    }

    /** MySQL's GTID event has the commit time in seven bytes, whose top bit is a flag. */
    private long commitMicros(ByteBuffer event) {
        int offset = 42;
        return event.remaining() < offset + 7
                ? eventMicros
                : BinlogBytes.little(event.position(event.position() + offset), 7) & ~(1L << 55);
    }

    private void rotate(long offset, String file) {
        eventEnd = 0;
        if (!file.equals(place.file())) {
            place = new BinlogPosition(file, offset);
            begun = 0;
        }
    }

    private void openFile(boolean withChecksums) throws IOException {
        if (begun != 0 && begun != eventMicros) {
            throw new IOException("the binary log was reset, and " + place.file()
                    + " is now another file, so changes are missing." + Capture.WAY_OUT);
        }
        begun = eventMicros;
        hasChecksums = withChecksums;
    }

    private void begin(long idHigh, long idLow, long micros) {
        log.begin(rowsStored);
        isOpen = true;
        awaitsCommit = false;
        transactionId = HexFormat.of().toHexDigits(idHigh) + HexFormat.of().toHexDigits(idLow);
        commitMicros = micros;
    }

    private void end() {
        log.end();
        inTransaction.clear();
        isOpen = false;
        rowsStored = 0;
    }

    private void query(ByteBuffer event) throws SQLException, IOException {
        int schemaBytes = event.get(event.position() + 8) & 0xFF;
        event.position(event.position() + 13 + Short.toUnsignedInt(event.getShort(event.position() + 11)));
        String schema = name(event, schemaBytes);
        String sql = new String(BinlogBytes.bytes(event, event.remaining()), UTF_8);
        Statements.OnTable statement = Statements.read(sql, schema)
                .filter(each -> isWanted(each.table()))
                .orElse(null);
        if (statement != null && log.count()) {
            onTable(statement, sql);
        } else if (sql.startsWith("XA ROLLBACK")) {
            report(
                    "xa-rollback",
                    "an XA transaction was rolled back after it was prepared, so any of its changes that were captured are undone at the source.",
                    Documents.object("sql", sql));
        }
        awaitsCommit |= sql.equals("BEGIN") || sql.startsWith("XA START") || sql.endsWith("START TRANSACTION");
        if (!awaitsCommit || sql.equals("COMMIT") || sql.equals("ROLLBACK")) {
            end();
        }
    }

    private void onTable(Statements.OnTable statement, String sql) throws IOException {
        TableName name = statement.table();
        Map<String, Object> fields = Documents.object("schema", name.schema(), "table", name.table(), "sql", sql);
        switch (statement.verb()) {
            case "TRUNCATE" -> stamp(log.add(server.table(name, List.of()), Operation.TRUNCATE, null, null), 0);
            case "INSERT", "REPLACE", "UPDATE", "DELETE" ->
                report(
                        "statement",
                        "a change of " + name
                                + " was logged as a statement, so its rows are not captured. Have every client use binlog_format ROW.",
                        fields);
            default -> log.event("ddl", fields);
        }
    }

    private void report(String type, String warning, Map<String, Object> fields) {
        inlet.warn(warning + Capture.WAY_OUT);
        log.event(type, fields);
    }

    private void map(ByteBuffer event) throws SQLException {
        long id = BinlogBytes.little(event, TABLE_ID_BYTES);
        ByteBuffer description = event.position(event.position() + Short.BYTES).slice();
        TableName name = new TableName(name(event, event.get() & 0xFF), name(event, event.get() & 0xFF));
        if (!isWanted(name)) {
            inTransaction.remove(id);
            return;
        }
        TableMap table = described.get(description);
        if (table == null) {
            table = new TableMap(name, event, server);
            if (described.size() == MAX_TABLE_MAPS) {
                described.clear();
            }
            described.put(description, table);
        }
        inTransaction.put(id, table);
    }

    /** An event of a table that is not wanted is not counted, so the config must not change within a transaction. */
    private void rows(Operation operation, ByteBuffer event, boolean hasExtra) throws IOException {
        TableMap map = inTransaction.get(BinlogBytes.little(event, TABLE_ID_BYTES));
        if (map == null) {
            return;
        }
        event.getShort();
        if (hasExtra) {
            BinlogBytes.bytes(event, BinlogBytes.little(event, 2) - 2);
        }
        int columns = BinlogBytes.packed(event);
        BitSet first = BinlogBytes.bits(event, columns);
        BitSet second = operation == Operation.UPDATE ? BinlogBytes.bits(event, columns) : first;
        for (int row = 0; event.hasRemaining(); row++) {
            Cells before = operation == Operation.INSERT ? null : map.read(event, first);
            Cells after = operation == Operation.DELETE ? null : map.read(event, second);
            if (log.count()) {
                stamp(log.add(map.table, operation, after, before), row);
            }
        }
    }

    private void stamp(Item item, int row) {
        item.attribute(ChangeHeader.Q_H_STREAM_POSITION.storedName(), place.file() + ":" + eventEnd + ":" + row);
        item.attribute(ChangeHeader.Q_H_TRANSACTION_ID.storedName(), transactionId);
        item.attribute(ChangeHeader.Q_H_TIMESTAMP.storedName(), Long.toString(eventMicros));
        item.attribute(ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP.storedName(), Long.toString(commitMicros));
    }

    /** The rest of a transaction that the journal has begun goes by the tables that were named then. */
    private boolean isWanted(TableName name) {
        return !MySqlServer.isItsOwn(name)
                && (rowsStored > 0
                        ? loads.wasNamed(name, server.ownSchema)
                        : TablePattern.matches(capture.tables(), name, server.ownSchema))
                && place.order() >= loads.since(name);
    }

    private IOException gap(String causeAndFix) {
        return new IOException("at " + place + " " + causeAndFix + "." + Capture.WAY_OUT);
    }

    private static String name(ByteBuffer event, int length) {
        return new String(BinlogBytes.bytes(event, length + 1L), 0, length, UTF_8);
    }
}
