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
import io.headrace.plugins.jdbc.capture.Capture;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.LogStream;
import io.headrace.plugins.jdbc.capture.TableChanges;
import io.headrace.plugins.jdbc.capture.TrackedTable;
import io.headrace.plugins.jdbc.capture.TrackedTables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Follows the binary log's files and transactions, and knows how far that has got. */
final class Binlog implements LogStream {
    private static final int CHECKSUM_BYTES = 4;
    private static final long MICROS_PER_SECOND = 1_000_000;

    /** The codes of MariaDB's compressed events, which the connector does not name. */
    private static final int FIRST_MARIADB_COMPRESSED = 165;

    private static final int LAST_MARIADB_COMPRESSED = 171;

    /** The flag of MariaDB's GTID event for a transaction that has no commit event. */
    private static final int STANDALONE = 1;

    /** What the event of a LOAD DATA statement has after the fixed part of a query event. */
    private static final int LOAD_QUERY_BYTES = 13;

    private final MySqlType.Config config;
    private final MySqlServer server;
    private final TrackedTables tables;
    private final TableChanges changes;
    private final ChangeLog log;
    private final Statements statements;
    private final Undone undone;
    private final RowEvents rows;
    private final Gtids gtids;
    private final RowEvents.Stamper stamper = this::stamp;

    /** After a failover, the log is asked for by transaction ids until this place is reached. Otherwise 0. */
    private final long byGtidUntil;

    private @Nullable BinlogFeed feed;

    /** Where the transaction in hand starts, or else the next one. */
    private BinlogPosition place;

    private long order;

    /** When the current log file was begun, or 0. A reset of the log reuses file names, but not this time. */
    private long begun;

    /** How many rows the journal has of the transaction {@link #transactionId}. */
    private long rowsStored;

    private boolean hasChecksums;
    private boolean isOpen;
    private boolean awaitsCommit;
    private String transactionId;
    private String gtid = "";
    private long commitMicros;
    private long eventMicros;
    private long eventEnd;

    Binlog(
            StoredDocument position,
            MySqlType.Config config,
            MySqlServer server,
            TrackedTables tables,
            TableChanges changes,
            ChangeLog log)
            throws SQLException {
        this.place = new BinlogPosition(position.text("file"), position.whole("offset"));
        this.order = place.order();
        this.begun = position.whole("begun");
        this.rowsStored = position.whole("rows");
        this.transactionId = position.has("transaction") ? position.text("transaction") : "";
        this.byGtidUntil = position.has("byGtidUntil") ? position.whole("byGtidUntil") : 0;
        this.gtids = gtidsOf(position).isEmpty()
                ? server.gtidsAt(place)
                : new Gtids(server.isMariaDb(), gtidsOf(position), 0);
        this.hasChecksums = server.hasChecksums();
        this.config = config;
        this.server = server;
        this.tables = tables;
        this.changes = changes;
        this.log = log;
        ForeignKeys foreignKeys = new ForeignKeys(server, tables);
        this.statements = new Statements(server, config.capture(), tables, changes, log, foreignKeys);
        this.undone = new Undone(tables, changes, log);
        this.rows = new RowEvents(server, tables, changes, log, foreignKeys, undone);
    }

    /** The position of a place between transactions. */
    static Map<String, Object> position(MySqlServer server, BinlogPosition place) {
        return Documents.object(
                "server", server.identity(), "file", place.file(), "offset", place.offset(), "begun", 0L, "rows", 0L);
    }

    /** The ids of the transactions before a stored position, or an empty string if it has none. */
    static String gtidsOf(StoredDocument position) {
        return position.has("gtids") ? position.text("gtids") : "";
    }

    @Override
    public Map<String, Object> position() {
        Map<String, Object> position = position(server, place);
        position.putAll(Documents.object(
                "begun",
                isByGtid() ? 0 : begun,
                "rows",
                isOpen ? log.rowsAdded() : rowsStored,
                "transaction",
                transactionId,
                "gtids",
                gtids.at(order),
                "byGtidUntil",
                isByGtid() ? byGtidUntil : 0));
        return position;
    }

    @Override
    public long place() {
        return order;
    }

    @Override
    public boolean isBetweenTransactions() {
        return !isOpen && rowsStored == 0;
    }

    @Override
    public boolean take() throws SQLException, IOException {
        if (feed == null) {
            feed = new BinlogFeed(config, place, isByGtid() ? gtids.at(order) : "");
        }
        byte[] event = feed.poll();
        if (event != null) {
            take(event);
        }
        return event != null;
    }

    @Override
    public void close() {
        CloseHelper.quietClose(feed);
    }

    private boolean isByGtid() {
        return order < byGtidUntil;
    }

    private void take(byte[] bytes) throws SQLException, IOException {
        ByteBuffer event = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
        eventMicros = BinlogBytes.little(event, 4) * MICROS_PER_SECOND;
        int code = event.get() & 0xFF;
        long serverId = Integer.toUnsignedLong(event.getInt());
        eventEnd = BinlogBytes.little(event.position(event.position() + Integer.BYTES), 4);
        event.position(BinlogFeed.HEADER_BYTES).limit(bytes.length - (hasChecksums ? CHECKSUM_BYTES : 0));
        EventType type = requireNonNullElse(EventType.byEventNumber(code), EventType.UNKNOWN);
        switch (type) {
            // Only a heartbeat tells how far the server has passed over transactions that were read elsewhere.
            case HEARTBEAT -> eventEnd = isByGtid() && rest(event).equals(place.file()) ? eventEnd : 0;
            case HEARTBEAT_V2 -> eventEnd = 0;
            case ROTATE -> rotate(event.getLong(), rest(event));
            case FORMAT_DESCRIPTION -> openFile(bytes[bytes.length - CHECKSUM_BYTES - 1] != 0);
            case MARIADB_GTID -> {
                long sequence = event.getLong();
                long domain = Integer.toUnsignedLong(event.getInt());
                begin(
                        domain << Integer.SIZE | serverId,
                        sequence,
                        eventMicros,
                        domain + "-" + serverId + "-" + Long.toUnsignedString(sequence));
                awaitsCommit = (event.get() & STANDALONE) == 0;
            }
            case GTID -> {
                UUID source = new UUID(
                        Long.reverseBytes(event.getLong(event.position() + 1)),
                        Long.reverseBytes(event.getLong(event.position() + 9)));
                long sequence = event.getLong(event.position() + 17);
                begin(source.getMostSignificantBits(), sequence, commitMicros(event), source + ":" + sequence);
            }
            case ANONYMOUS_GTID -> begin(0, order, commitMicros(event), "");
            case GTID_TAGGED -> begin(0, order, eventMicros, "");
            case QUERY -> query(event, 0);
            case EXECUTE_LOAD_QUERY -> query(event, LOAD_QUERY_BYTES);
            case XID, XA_PREPARE -> end();
            case TABLE_MAP -> rows.map(event, order);
            case WRITE_ROWS, EXT_WRITE_ROWS ->
                rows.rows(Operation.INSERT, event, type == EventType.EXT_WRITE_ROWS, order, commitMicros, stamper);
            case UPDATE_ROWS, EXT_UPDATE_ROWS ->
                rows.rows(Operation.UPDATE, event, type == EventType.EXT_UPDATE_ROWS, order, commitMicros, stamper);
            case DELETE_ROWS, EXT_DELETE_ROWS ->
                rows.rows(Operation.DELETE, event, type == EventType.EXT_DELETE_ROWS, order, commitMicros, stamper);
            case INCIDENT -> staleAll("the server says that its log lost some changes");
            case PARTIAL_UPDATE_ROWS_EVENT -> rows.partial(event);
            default -> {
                if (type == EventType.TRANSACTION_PAYLOAD
                        || (code >= FIRST_MARIADB_COMPRESSED && code <= LAST_MARIADB_COMPRESSED)) {
                    throw new IOException("at " + place
                            + " an event is compressed. Keep the binary log's compression off." + Capture.WAY_OUT);
                }
            }
        }
        if (!isOpen && eventEnd > place.offset()) {
            moveTo(new BinlogPosition(place.file(), eventEnd));
        }
    }

    /** MySQL's GTID event has the commit time in seven bytes, whose top bit is a flag. */
    private long commitMicros(ByteBuffer event) {
        int offset = 42;
        return event.remaining() < offset + 7
                ? eventMicros
                : BinlogBytes.little(event.position(event.position() + offset), 7) & ~(1L << 55);
    }

    private void moveTo(BinlogPosition next) {
        place = next;
        order = next.order();
    }

    private void rotate(long offset, String file) {
        eventEnd = 0;
        if (!file.equals(place.file())) {
            moveTo(new BinlogPosition(file, offset));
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

    private void begin(long idHigh, long idLow, long micros, String newGtid) throws SQLException {
        String id = HexFormat.of().toHexDigits(idHigh) + HexFormat.of().toHexDigits(idLow);
        if (rowsStored > 0 && !transactionId.isEmpty() && !transactionId.equals(id)) {
            rowsStored = 0;
            staleAll("the new server does not go on with the transaction that was read in part");
        }
        log.begin(rowsStored);
        undone.onBegin();
        isOpen = true;
        awaitsCommit = false;
        transactionId = id;
        gtid = newGtid;
        commitMicros = micros;
    }

    private void end() {
        log.end();
        rows.onEnd();
        if (isOpen) {
            gtids.add(gtid);
        }
        isOpen = false;
        rowsStored = 0;
    }

    private void query(ByteBuffer event, int extraBytes) throws SQLException, IOException {
        int schemaBytes = event.get(event.position() + 8) & 0xFF;
        event.position(event.position() + 13 + extraBytes + Short.toUnsignedInt(event.getShort(event.position() + 11)));
        String schema = BinlogBytes.name(event, schemaBytes);
        String sql = rest(event);
        if (!undone.take(sql, order)) {
            rows.onStatement();
            TrackedTable truncated = statements.take(sql, schema, order);
            Item record = truncated == null || !log.count()
                    ? null
                    : changes.add(
                            truncated,
                            server.table(truncated.name, List.of()),
                            Operation.TRUNCATE,
                            null,
                            null,
                            order,
                            commitMicros);
            if (record != null) {
                stamp(record, 0);
            }
        }
        awaitsCommit |= sql.equals("BEGIN") || sql.startsWith("XA START") || sql.endsWith("START TRANSACTION");
        if (!awaitsCommit || sql.equals("COMMIT") || sql.equals("ROLLBACK")) {
            end();
        }
    }

    private void staleAll(String cause) throws SQLException {
        for (TrackedTable table : tables.all()) {
            if (table.isOwed(order)) {
                changes.stale(table, cause);
            }
        }
    }

    private void stamp(Item item, int row) {
        item.attribute(ChangeHeader.Q_H_STREAM_POSITION.storedName(), place.file() + ":" + eventEnd + ":" + row);
        item.attribute(ChangeHeader.Q_H_TRANSACTION_ID.storedName(), transactionId);
        item.attribute(ChangeHeader.Q_H_TIMESTAMP.storedName(), Long.toString(eventMicros));
        item.attribute(ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP.storedName(), Long.toString(commitMicros));
    }

    private static String rest(ByteBuffer event) {
        return new String(BinlogBytes.bytes(event, event.remaining()), UTF_8);
    }
}
