package io.headrace.plugins.jdbc.mysql;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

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

    /** The log's codes for events. */
    private static final class Code {
        static final int QUERY = 2;
        static final int ROTATE = 4;
        static final int FORMAT = 15;
        static final int XID = 16;
        static final int TABLE_MAP = 19;
        static final int WRITE = 23;
        static final int UPDATE = 24;
        static final int DELETE = 25;
        static final int INCIDENT = 26;
        static final int HEARTBEAT = 27;
        static final int WRITE_V2 = 30;
        static final int UPDATE_V2 = 31;
        static final int DELETE_V2 = 32;
        static final int GTID = 33;
        static final int ANONYMOUS_GTID = 34;
        static final int XA_PREPARE = 38;
        static final int PARTIAL_UPDATE = 39;
        static final int COMPRESSED = 40;
        static final int HEARTBEAT_V2 = 41;
        static final int TAGGED_GTID = 42;
        static final int MARIADB_GTID = 162;
        static final int FIRST_MARIADB_COMPRESSED = 165;
        static final int LAST_MARIADB_COMPRESSED = 171;

        private Code() {}
    }

    private final Map<ByteBuffer, TableMap> described = new HashMap<>();
    private final Map<Long, TableMap> inTransaction = new HashMap<>();
    private final Server server;
    private final Capture capture;
    private final Loads loads;
    private final ChangeLog log;
    private final Inlet inlet;

    /** Where the transaction in hand starts, or else the next one. */
    private Place place;

    /** When that file was begun, which tells it from one of the same name after a reset, or 0. */
    private long begun;

    private long rowsStored;
    private boolean hasChecksums;
    private boolean isOpen;
    private boolean awaitsCommit;
    private String transactionId = "";
    private long commitMicros;
    private long eventMicros;
    private long eventEnd;

    Binlog(StoredDocument position, Server server, Capture capture, Loads loads, ChangeLog log, Inlet inlet) {
        this.place = new Place(position.text("file"), position.whole("offset"));
        this.begun = position.whole("begun");
        this.rowsStored = position.whole("rows");
        this.hasChecksums = server.hasChecksums();
        this.server = server;
        this.capture = capture;
        this.loads = loads;
        this.log = log;
        this.inlet = inlet;
    }

    static Map<String, Object> position(Server server, Place place, long begun, long rows) {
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

    Place place() {
        return place;
    }

    boolean isBetweenTransactions() {
        return !isOpen && rowsStored == 0;
    }

    void take(byte[] bytes) throws SQLException, IOException {
        ByteBuffer event = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
        eventMicros = Wire.little(event, 4) * MICROS_PER_SECOND;
        int code = event.get() & 0xFF;
        int serverId = event.getInt();
        eventEnd = Wire.little(event.position(event.position() + Integer.BYTES), 4);
        event.position(BinlogFeed.HEADER_BYTES).limit(bytes.length - (hasChecksums ? CHECKSUM_BYTES : 0));
        switch (code) {
            case Code.HEARTBEAT, Code.HEARTBEAT_V2 -> eventEnd = 0;
            case Code.ROTATE -> rotate(event.getLong(), new String(Wire.bytes(event, event.remaining()), UTF_8));
            case Code.FORMAT -> openFile(bytes[bytes.length - CHECKSUM_BYTES - 1] != 0);
            case Code.MARIADB_GTID -> {
                long sequence = event.getLong();
                begin((long) event.getInt() << Integer.SIZE | Integer.toUnsignedLong(serverId), sequence, eventMicros);
                awaitsCommit = (event.get() & 1) == 0;
            }
            case Code.GTID ->
                begin(
                        Long.reverseBytes(event.getLong(event.position() + 1)),
                        event.getLong(event.position() + 17),
                        commitMicros(event));
            case Code.ANONYMOUS_GTID -> begin(0, place.order(), commitMicros(event));
            case Code.TAGGED_GTID -> begin(0, place.order(), eventMicros);
            case Code.QUERY -> query(event);
            case Code.XID, Code.XA_PREPARE -> end();
            case Code.TABLE_MAP -> map(event);
            case Code.WRITE, Code.WRITE_V2 -> rows(Operation.INSERT, event, code == Code.WRITE_V2);
            case Code.UPDATE, Code.UPDATE_V2 -> rows(Operation.UPDATE, event, code == Code.UPDATE_V2);
            case Code.DELETE, Code.DELETE_V2 -> rows(Operation.DELETE, event, code == Code.DELETE_V2);
            default -> requireHarmless(code, event);
        }
        if (!isOpen && eventEnd > place.offset()) {
            place = new Place(place.file(), eventEnd);
        }
    }

    /** MySQL's GTID event has it in seven bytes, whose top bit is a flag. */
    private long commitMicros(ByteBuffer event) {
        int offset = 42;
        return event.remaining() < offset + 7
                ? eventMicros
                : Wire.little(event.position(event.position() + offset), 7) & ~(1L << 55);
    }

    private void rotate(long offset, String file) {
        eventEnd = 0;
        if (!file.equals(place.file())) {
            place = new Place(file, offset);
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
        String sql = new String(Wire.bytes(event, event.remaining()), UTF_8);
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
        long id = Wire.little(event, TABLE_ID_BYTES);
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
        TableMap map = inTransaction.get(Wire.little(event, TABLE_ID_BYTES));
        if (map == null) {
            return;
        }
        event.getShort();
        if (hasExtra) {
            Wire.bytes(event, Wire.little(event, 2) - 2);
        }
        int columns = Wire.packed(event);
        BitSet first = Wire.bits(event, columns);
        BitSet second = operation == Operation.UPDATE ? Wire.bits(event, columns) : first;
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
        return !Server.isItsOwn(name)
                && (rowsStored > 0
                        ? loads.wasNamed(name, server.ownSchema)
                        : TablePattern.matches(capture.tables(), name, server.ownSchema))
                && place.order() >= loads.since(name);
    }

    private void requireHarmless(int code, ByteBuffer event) throws IOException {
        String problem = code == Code.INCIDENT
                ? "the server says that it lost some changes"
                : code == Code.PARTIAL_UPDATE && inTransaction.containsKey(Wire.little(event, TABLE_ID_BYTES))
                        ? "a client logged part of a JSON value. Keep binlog_row_value_options empty"
                        : code == Code.COMPRESSED
                                        || (code >= Code.FIRST_MARIADB_COMPRESSED
                                                && code <= Code.LAST_MARIADB_COMPRESSED)
                                ? "an event is compressed. Keep the binary log's compression off"
                                : "";
        if (!problem.isEmpty()) {
            throw new IOException("at " + place + " " + problem + "." + Capture.WAY_OUT);
        }
    }

    private static String name(ByteBuffer event, int length) {
        return new String(Wire.bytes(event, length + 1L), 0, length, UTF_8);
    }
}
