package io.headrace.plugins.jdbc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.TextBuffer;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.TableChanges;
import io.headrace.plugins.jdbc.capture.TrackedTable;
import io.headrace.plugins.jdbc.capture.TrackedTables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Turns the messages of pgoutput's version 1 into records, and knows how far that has got. */
final class PgOutput {
    private static final long EPOCH_MICROS = 946_684_800_000_000L;
    private static final long NANOS_PER_MICRO = 1000;
    private static final int TRANSACTION_DIGITS = 32;
    private static final String DIGITS_LOWER = "0123456789abcdef";
    private static final String DIGITS_UPPER = "0123456789ABCDEF";
    private static final byte[] POSITION =
            ChangeHeader.Q_H_STREAM_POSITION.storedName().getBytes(UTF_8);
    private static final byte[] TRANSACTION =
            ChangeHeader.Q_H_TRANSACTION_ID.storedName().getBytes(UTF_8);
    private static final byte[] COMMIT_TIME =
            ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP.storedName().getBytes(UTF_8);
    private static final byte[] XID = "postgres.cdc.xid".getBytes(UTF_8);
    private static final byte[] TIMESTAMP = "postgres.cdc.timestamp".getBytes(UTF_8);
    private static final byte[] LSN = "postgres.cdc.lsn".getBytes(UTF_8);

    /** A table as the log last described it. {@code tracked} is null if the table is not captured. */
    private static final class KnownRelation {
        final Relations.Relation relation;
        final Set<Long> leaves = new HashSet<>();

        @Nullable
        TrackedTable tracked;

        /** The table's shape when the relation was last checked, and what followed from that. */
        @Nullable
        String checkedShape;

        @Nullable
        CapturedTable table;

        /** The columns that an old row has, or null if it has all. */
        @Nullable
        BitSet identity;

        KnownRelation(Relations.Relation relation) {
            this.relation = relation;
        }
    }

    private final Int2ObjectHashMap<KnownRelation> known = new Int2ObjectHashMap<>();

    /** Holds the attributes that all records of the transaction in hand have. */
    private final Item transaction = new Item();

    private final TextBuffer place = new TextBuffer();
    private final Tuple before = new Tuple();
    private final Tuple after = new Tuple();
    private final Relations relations;
    private final ShapeWatch watch;
    private final TrackedTables tables;
    private final TableChanges changes;
    private final ChangeLog log;

    /** The relation of the last message, if that described one. A partition is described just after its table. */
    private @Nullable KnownRelation justDescribed;

    private long commitMicros;
    private long trackedVersion;

    /** Every transaction that committed before this has been read. */
    private long lsn;

    /** The commit of the transaction in hand, or of one that the journal has some rows of, or 0. */
    private long unfinished;

    private long rowsStored;
    private long commitLsn;

    PgOutput(StoredDocument position, Relations relations, TrackedTables tables, TableChanges changes, ChangeLog log) {
        this.lsn = position.whole("lsn");
        this.unfinished = position.whole("unfinished");
        this.rowsStored = position.whole("rows");
        this.relations = relations;
        this.watch = new ShapeWatch(tables, changes, relations);
        this.tables = tables;
        this.changes = changes;
        this.log = log;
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
        justDescribed = kind == 'R' || kind == 'Y' ? justDescribed : null;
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
            case 'R' -> learn(Relations.Relation.read(message));
            case 'I', 'U', 'D' -> row(kind, message, at);
            case 'T' -> {
                // Tables that refer to others come last, and are to be emptied first.
                for (int i = message.getInt() - 1; i >= 0; i--) {
                    KnownRelation relation = wanted(message.getInt(message.position() + 1 + i * Integer.BYTES));
                    if (relation != null) {
                        add(relation, Operation.TRUNCATE, null, null, at);
                    }
                }
            }
            default -> {} // Origins and types.
        }
    }

    private void begin(long commit, long micros, long xid) {
        if (trackedVersion != tables.version()) {
            trackedVersion = tables.version();
            known.values().forEach(relation -> relation.tracked = trackedAs(relation.relation));
        }
        log.begin(commit == unfinished ? rowsStored : 0);
        unfinished = commit;
        commitLsn = commit;
        commitMicros = micros;
        appendHex(xid, TRANSACTION_DIGITS, DIGITS_LOWER, place.clear());
        transaction.clear().attribute(TRANSACTION, place);
        transaction.attribute(COMMIT_TIME, place.clear().appendWhole(micros, 0));
        transaction.attribute(XID, place.clear().appendWhole(xid, 0));
        transaction.attribute(
                TIMESTAMP, place.clear().appendMoment(Instant.ofEpochSecond(0, micros * NANOS_PER_MICRO)));
    }

    private void row(byte kind, ByteBuffer message, long at) throws SQLException, IOException {
        KnownRelation relation = wanted(message.getInt());
        if (relation == null) {
            return;
        }
        List<Column> columns = requireNonNull(relation.table).columns;
        BitSet identity = relation.identity;
        if (kind != 'I' && identity != null && identity.isEmpty()) {
            changes.stale(
                    requireNonNull(relation.tracked),
                    "a row of it changed, and neither it nor all its partitions have a replica identity");
            return;
        }
        byte tag = message.get();
        Tuple old = tag == 'N' ? null : before.read(message, columns, identity, null);
        if (old != null && kind == 'U') {
            message.get();
        }
        Operation operation = kind == 'I' ? Operation.INSERT : kind == 'U' ? Operation.UPDATE : Operation.DELETE;
        add(relation, operation, kind == 'D' ? null : after.read(message, columns, null, old), old, at);
    }

    /** Counts a row and returns its table, or null if the row is already stored or is not to be captured. */
    @SuppressWarnings("ReferenceEquality") // A shape that has not been replaced needs no second look.
    private @Nullable KnownRelation wanted(int id) throws SQLException {
        KnownRelation relation = requireNonNull(known.get(id));
        TrackedTable tracked = relation.tracked;
        if (!log.count() || tracked == null || !tracked.isOwed(commitLsn)) {
            relation.leaves.clear();
            return null;
        }
        if (relation.checkedShape != tracked.shape) {
            if (!tracked.name.equals(relation.relation.name())) {
                changes.stale(tracked, "it was changed under another name");
                return null;
            }
            check(relation, tracked);
        }
        return relation;
    }

    private void check(KnownRelation relation, TrackedTable tracked) throws SQLException {
        Relations.Relation logged = relation.relation;
        watch.onRelation(tracked, logged, relation.leaves);
        relation.leaves.clear();
        relation.checkedShape = tracked.shape;
        TableShape shape = tracked.shape.isEmpty() ? TableShape.UNKNOWN : TableShape.parse(tracked.shape);
        CapturedTable table = relations.describe(logged, shape);
        BitSet keys = new BitSet();
        IntStream.range(0, table.columns.size())
                .filter(i -> table.columns.get(i).isKey())
                .forEach(keys::set);
        // A partition's own identity decides what its old rows have, whatever the message says of its table.
        boolean isWhole = shape.isPartitioned() ? shape.hasOldRows() : logged.isFull();
        relation.table = table;
        relation.identity = isWhole ? null : keys;
    }

    private void add(KnownRelation relation, Operation operation, @Nullable Tuple row, @Nullable Tuple old, long at)
            throws SQLException, IOException {
        Item item = changes.add(
                requireNonNull(relation.tracked),
                requireNonNull(relation.table),
                operation,
                row,
                old,
                commitLsn,
                commitMicros);
        if (item != null) {
            appendHex(at >>> Integer.SIZE, 1, DIGITS_UPPER, place.clear());
            appendHex(at & 0xFFFF_FFFFL, 1, DIGITS_UPPER, place.append('/'));
            item.attribute(POSITION, place);
            item.attribute(LSN, place);
            item.attributes(transaction.own());
        }
    }

    private void learn(Relations.Relation logged) {
        KnownRelation relation = new KnownRelation(logged);
        relation.tracked = trackedAs(logged);
        KnownRelation parent = justDescribed;
        if (relation.tracked == null
                && parent != null
                && parent.tracked != null
                && !parent.tracked.shape.isEmpty()
                && TableShape.parse(parent.tracked.shape).isPartitioned()) {
            parent.leaves.add(logged.id());
        }
        known.put((int) logged.id(), relation);
        justDescribed = relation;
    }

    /** After tables have swapped names, two can have one id until both are loaded again. The name then decides. */
    private @Nullable TrackedTable trackedAs(Relations.Relation logged) {
        TrackedTable named = tables.get(logged.name());
        return named != null && named.id == logged.id()
                ? named
                : tables.all().stream()
                        .filter(table -> table.id == logged.id())
                        .findFirst()
                        .orElse(null);
    }

    private static void appendHex(long number, int leastDigits, String digits, TextBuffer out) {
        int needed = (Long.SIZE - Long.numberOfLeadingZeros(number) + 3) / 4;
        for (int i = Math.max(leastDigits, needed) - 1; i >= 0; i--) {
            out.append(digits.charAt(i < needed ? (int) (number >>> (4 * i)) & 0xF : 0));
        }
    }
}
