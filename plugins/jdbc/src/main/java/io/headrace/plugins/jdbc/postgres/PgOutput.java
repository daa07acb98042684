package io.headrace.plugins.jdbc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.record.HeaderMapWriter;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.Loads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Turns the messages of pgoutput's version 1 into records, and knows how far that has got. */
final class PgOutput {
    private static final long EPOCH_MICROS = 946_684_800_000_000L;
    private static final byte[] POSITION =
            ChangeHeader.Q_H_STREAM_POSITION.storedName().getBytes(UTF_8);
    private static final byte[] LSN = "postgres.cdc.lsn".getBytes(UTF_8);

    /** A table of the log, whose changes count from a commit on. */
    private record KnownRelation(Relations.Relation relation, long since) {}

    private final Int2ObjectHashMap<KnownRelation> tables = new Int2ObjectHashMap<>();
    private final HeaderMapWriter transaction = new HeaderMapWriter();
    private final TextBuffer place = new TextBuffer();
    private final Tuple before = new Tuple();
    private final Tuple after = new Tuple();
    private final Relations relations;
    private final Loads loads;
    private final ChangeLog log;
    private final Inlet inlet;

    /** Every transaction that committed before this has been read. */
    private long lsn;

    /** The commit of the transaction in hand, or of one that the journal has some rows of, or 0. */
    private long unfinished;

    private long rowsStored;
    private long commitLsn;

    PgOutput(StoredDocument position, Relations relations, Loads loads, ChangeLog log, Inlet inlet) {
        this.lsn = position.whole("lsn");
        this.unfinished = position.whole("unfinished");
        this.rowsStored = position.whole("rows");
        this.relations = relations;
        this.loads = loads;
        this.log = log;
        this.inlet = inlet;
    }

    static Map<String, Object> position(long lsn, long unfinished, long rows) {
        return Documents.object("lsn", lsn, "unfinished", unfinished, "rows", rows);
    }

    Map<String, Object> position() {
        return position(lsn, unfinished, commitLsn == 0 ? rowsStored : log.rowsAdded());
    }

    long lsn() {
        return lsn;
    }

    boolean isBetweenTransactions() {
        return unfinished == 0;
    }

    /** Notes that the server has sent everything before this place. */
    void passTo(long sent) {
        lsn = isBetweenTransactions() ? Math.max(lsn, sent) : lsn;
    }

    void take(ByteBuffer message, long at) throws SQLException, IOException {
        byte kind = message.get();
        switch (kind) {
            case 'B' ->
                begin(message.getLong(), message.getLong() + EPOCH_MICROS, Integer.toUnsignedLong(message.getInt()));
            case 'C' -> {
                log.end();
                lsn = message.getLong(message.position() + 1 + Long.BYTES);
                unfinished = 0;
                rowsStored = 0;
                commitLsn = 0;
            }
            case 'R' -> learn(message.getInt(), message);
            case 'I', 'U', 'D' -> row(kind, message, at);
            case 'T' -> {
                // Tables that refer to others come last, and are to be emptied first.
                for (int i = message.getInt() - 1; i >= 0; i--) {
                    Relations.Relation relation = wanted(message.getInt(message.position() + 1 + i * Integer.BYTES));
                    if (relation != null) {
                        stamp(log.add(relation.table(), Operation.TRUNCATE, null, null), at);
                    }
                }
            }
            default -> {} // Origins and types.
        }
    }

    private void begin(long commit, long micros, long xid) {
        log.begin(commit == unfinished ? rowsStored : 0);
        unfinished = commit;
        commitLsn = commit;
        transaction
                .clear()
                .put(
                        ChangeHeader.Q_H_TRANSACTION_ID.storedName(),
                        "0000000000000000" + HexFormat.of().toHexDigits(xid))
                .put(ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP.storedName(), Long.toString(micros))
                .put("postgres.cdc.xid", Long.toString(xid))
                .put(
                        "postgres.cdc.timestamp",
                        place.clear()
                                .appendMoment(Instant.EPOCH.plus(micros, ChronoUnit.MICROS))
                                .toString());
    }

    private void row(byte kind, ByteBuffer message, long at) throws IOException {
        Relations.Relation relation = wanted(message.getInt());
        if (relation == null) {
            return;
        }
        List<Column> columns = relation.table().columns;
        byte tag = message.get();
        Tuple old = tag == 'N' ? null : before.read(message, columns, tag == 'K' ? relation.identity() : null, null);
        if (old != null && kind == 'U') {
            message.get();
        }
        Operation operation = kind == 'I' ? Operation.INSERT : kind == 'U' ? Operation.UPDATE : Operation.DELETE;
        stamp(
                log.add(relation.table(), operation, kind == 'D' ? null : after.read(message, columns, null, old), old),
                at);
    }

    /** Counts a row and returns its table, or null if the row is already stored or is not to be captured. */
    private Relations.@Nullable Relation wanted(int id) {
        KnownRelation known = requireNonNull(tables.get(id));
        return log.count() && commitLsn >= known.since ? known.relation : null;
    }

    private void stamp(Item item, long at) {
        appendHex(at >>> Integer.SIZE, place.clear());
        appendHex(at & 0xFFFF_FFFFL, place.append('/'));
        item.attribute(POSITION, place);
        item.attribute(LSN, place);
        item.attributes(transaction.map());
    }

    private void learn(int id, ByteBuffer message) throws SQLException {
        Relations.Relation relation = relations.read(id, message);
        CapturedTable table = relation.table();
        long since = loads.isLoaded(table.name, Integer.toUnsignedLong(id)) ? loads.since(table.name) : Long.MAX_VALUE;
        KnownRelation old = tables.put(id, new KnownRelation(relation, since));
        if (old != null && commitLsn >= since && !old.relation.table().columns.equals(table.columns)) {
            log.event(
                    "ddl",
                    Documents.object(
                            "schema", table.name.schema(), "table", table.name.table(), "columns", table.types()));
            relations.filledSilently(id).stream()
                    .filter(column -> !old.relation.table().types().containsKey(column))
                    .forEach(column -> inlet.warn(
                            "%s has a new column %s with a default, which the log does not give its old rows. Set it in the replica too."
                                    .formatted(table.name, column)));
        }
    }

    private static void appendHex(long number, TextBuffer out) {
        for (int shift = (Long.SIZE - 1 - Long.numberOfLeadingZeros(number | 1)) & ~3; shift >= 0; shift -= 4) {
            out.append("0123456789ABCDEF".charAt((int) (number >>> shift) & 0xF));
        }
    }
}
