package io.headrace.plugins.iceberg;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Progress;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.table.ChangeMode;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.iceberg.files.Compaction;
import io.headrace.plugins.iceberg.files.Delta;
import io.headrace.plugins.iceberg.files.ParquetFiles;
import io.headrace.plugins.iceberg.files.PendingRows;
import io.headrace.plugins.iceberg.files.StoredRows;
import io.headrace.plugins.iceberg.rows.Columns;
import io.headrace.plugins.iceberg.rows.Partitioning;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.relocated.com.google.common.util.concurrent.MoreExecutors;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** One Iceberg table, and the transaction that gathers its changes until the next commit. For one thread at a time. */
final class LakeTable {
    /** A load is written to this branch, which then takes the place of the main one. */
    static final String LOAD_BRANCH = "headrace-load";

    /** The index is built again once it has this many more entries of removed keys than the table has rows. */
    private static final long SPARE_KEYS = 1_000_000;

    /** With its own pool, Iceberg sleeps 10 ms in each of a commit's many steps. */
    private static final ExecutorService SAME_THREAD = MoreExecutors.newDirectExecutorService();

    /** The rows of the branch that is being written. */
    private record Rows(StoredRows stored, PendingRows pending) {}

    final TableName name;
    final Table table;
    final TableState state;

    /** The layouts whose columns the table has been made to fit, since its schema last changed. */
    final Set<Layout> fitted = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The position of the last record that has changed any rows. */
    long changedSeq;

    /** Whether the open transaction has an update for which {@link InputChange#mayLackValues}. */
    boolean mayLackValues;

    private final LakeSession session;
    private @Nullable String committedState;
    private @Nullable Transaction transaction;
    private @Nullable Rows rows;
    private Columns columns;
    private @Nullable List<String> keyNames;
    private int[] keys = {};

    /** Where the branches were when the transaction began, and whether the transaction depends on their staying there. */
    private Map<String, SnapshotRef> baseRefs = Map.of();

    private boolean isExclusive;
    private boolean isOutdated;

    LakeTable(LakeSession session, TableName name, Table table) {
        this.session = session;
        this.name = name;
        this.table = table;
        this.committedState = table.properties().get(session.stateProperty);
        this.state =
                TableState.decode("The property " + session.stateProperty + " of the table " + name, committedState);
        this.columns = columnsOf(table);
    }

    /** Whether the table already has what the record at this position does to it. */
    boolean hasPassed(long position) {
        return state.progress != null
                && state.progress.generation() == session.generation
                && position <= state.progress.seq();
    }

    boolean isChanging() {
        return transaction != null;
    }

    /** Whether another Headrace target writes to the table, or did. */
    boolean hasOtherWriters() {
        return table.properties().keySet().stream()
                .anyMatch(key -> key.startsWith(LakeSession.STATE_PREFIX) && !key.equals(session.stateProperty));
    }

    Columns columns() {
        return columns;
    }

    /** The table as the open transaction has it. */
    Table current() {
        return transaction().table();
    }

    Transaction transaction() {
        return requireNonNull(transaction);
    }

    PendingRows pending() {
        return requireNonNull(rows).pending;
    }

    long pendingBytes() {
        return rows == null ? 0 : rows.pending.heapBytes();
    }

    /** All rows, once the pending ones have joined them. */
    StoredRows stored() throws IOException {
        pending().spill();
        return requireNonNull(rows).stored;
    }

    /** The rows of a snapshot, for reading. This changes nothing. */
    StoredRows read(@Nullable Snapshot snapshot) throws IOException {
        return new StoredRows(new ParquetFiles(table, columnsOf(table), session.writer), snapshot, session.openFiles);
    }

    /** Opens a transaction unless one is open. Everything that changes the table or its state needs one. */
    void begin() throws IOException {
        if (transaction != null) {
            return;
        }
        table.refresh();
        requireOwnState();
        if (metadata().formatVersion() != 2) {
            throw new RecordFault(
                            "TABLE_UNSUPPORTED",
                            "The table " + name + " has format version "
                                    + metadata().formatVersion()
                                    + ", and the target writes only version 2. Set its property format-version to 2, or use another table.")
                    .stopping();
        }
        baseRefs = table.refs();
        isExclusive = false;
        transaction = table.newTransaction();
        if (state.hiddenId == 0) {
            reserveHiddenIds();
        }
        boolean isForeign = idOf(table.snapshot(branch())) != state.snapshot;
        if (isForeign) {
            state.renewIndex();
        }
        rows = isForeign || isOutdated ? null : rows;
        isOutdated = false;
        followSchema();
        if (isForeign && stored().ownRows() < state.ownRows) {
            state.untracedSeq = state.seq();
        }
    }

    /** Has rows found by these columns, and returns where rows have them. A column that the table lacks is at -1. */
    int[] keyBy(List<String> names) throws IOException {
        if (!names.equals(keyNames)) {
            int[] indexes = names.stream().mapToInt(columns::indexOf).toArray();
            if (IntStream.of(indexes).anyMatch(index -> index < 0)) {
                return indexes;
            }
            stored().keyBy(indexes, state.indexEpoch, session::store);
            state.hasKey = !names.isEmpty();
            keyNames = names;
            keys = indexes;
        }
        return keys;
    }

    /** Changes the schema. Unless that only adds columns, the files so far first get a snapshot under the old one. */
    void alter(boolean onlyAdds, Consumer<UpdateSchema> change) throws IOException {
        stored().finishFiles();
        if (!onlyAdds) {
            stage();
        }
        UpdateSchema update = transaction().updateSchema();
        change.accept(update);
        update.commit();
        followSchema();
    }

    /** Adds a snapshot with the changes so far to the transaction. */
    void stage() throws IOException {
        Delta delta = stored().takeDelta();
        isExclusive |= !delta.onlyAppends() || stored().isIndexed() || state.isStaged();
        if (delta.onlyAppends()) {
            AppendFiles append = transaction().newAppend();
            delta.added().forEach(append::appendFile);
            addSnapshot(append);
        } else {
            addSnapshot(delta.addTo(transaction().newRowDelta()));
        }
    }

    void noteChange(long position) {
        changedSeq = position;
        state.firstSeq = state.firstSeq == 0 ? position : Math.min(state.firstSeq, position);
    }

    /** Has the index built again when it is next needed, which drops the entries of rows that are gone. */
    void renewIndex() {
        state.renewIndex();
        keyNames = null;
    }

    /** Goes back to the rows of the main branch, after the load's branch has been removed. */
    void leaveBranch() throws IOException {
        rows = null;
        state.renewIndex();
        followSchema();
    }

    /** Commits the transaction, with the state. */
    void commit(@Nullable Progress through) throws IOException {
        stage();
        if (pending().hasRemovedRow && through != null) {
            state.removedSeq = through.seq();
        }
        pending().hasRemovedRow = false;
        state.progress = through;
        finish();
    }

    /** Merges small files in a commit of its own, which tells readers of changes that no row has changed. */
    void compact() throws IOException {
        begin();
        if (Compaction.rewrite(stored())) {
            isExclusive = true;
            addSnapshot(stored().takeDelta()
                    .addTo(transaction().newRewrite())
                    .validateFromSnapshot(idOf(table.snapshot(branch()))));
            finish();
        }
        transaction = null;
    }

    private void finish() throws IOException {
        StoredRows stored = stored();
        state.snapshot = idOf(current().snapshot(branch()));
        state.ownRows = stored.ownRows();
        if (state.removedKeys > stored.liveRows() + SPARE_KEYS) {
            state.renewIndex();
        }
        String encoded = state.encode();
        transaction().updateProperties().set(session.stateProperty, encoded).commit();
        transaction().commitTransaction();
        transaction = null;
        committedState = encoded;
        stored.onCommit();
    }

    private String branch() {
        return state.isStaged() ? LOAD_BRANCH : SnapshotRef.MAIN_BRANCH;
    }

    /** Iceberg calls the validator again if it finds that the table has changed when the transaction commits. */
    private void addSnapshot(SnapshotUpdate<?> update) {
        update.toBranch(branch());
        update.scanManifestsWith(SAME_THREAD);
        update.writeManifestsWith(SAME_THREAD, 1);
        update.validateWith(ancestors -> {
            requireOwnState();
            isOutdated |= !metadata().refs().equals(baseRefs);
            if (isOutdated && isExclusive) {
                throw new UncheckedIOException(new Remote.Trouble(
                        "another program has just changed the table " + name + ", so the records are written again."));
            }
            return true;
        });
        update.commit();
    }

    private void requireOwnState() {
        if (!Objects.equals(metadata().properties().get(session.stateProperty), committedState)) {
            throw new UncheckedIOException(
                    new Remote.Trouble("another writer has moved this target's position in the table " + name
                            + ". If a second server runs the same flow, stop it."));
        }
    }

    private void reserveHiddenIds() {
        state.hiddenId = metadata().lastColumnId() + 1;
        String first = Columns.hiddenName(state.hiddenId);
        String second = Columns.hiddenName(state.hiddenId + 1);
        transaction()
                .updateSchema()
                .addColumn(first, Types.LongType.get())
                .addColumn(second, Types.LongType.get())
                .commit();
        transaction().updateSchema().deleteColumn(first).deleteColumn(second).commit();
        rows = null;
    }

    private void followSchema() throws IOException {
        Partitioning.follow(transaction(), session.config.partitionBy());
        if (rows == null || !current().schema().sameSchema(columns.schema)) {
            columns = columnsOf(current());
            fitted.clear();
        }
        keyNames = null;
        ParquetFiles parquet = new ParquetFiles(current(), columns, session.writer);
        if (rows == null) {
            StoredRows stored = new StoredRows(parquet, current().snapshot(branch()), session.openFiles);
            rows = new Rows(stored, new PendingRows(stored));
        } else {
            rows.stored.use(parquet);
        }
    }

    private Columns columnsOf(Table version) {
        return new Columns(
                version.schema(),
                state.hiddenId != 0 ? state.hiddenId : metadata().lastColumnId() + 1,
                session.config.mode() == ChangeMode.HISTORY ? session.config.headerPrefix() : null);
    }

    private TableMetadata metadata() {
        return ((HasTableOperations) table).operations().current();
    }

    private static long idOf(@Nullable Snapshot snapshot) {
        return snapshot == null ? 0 : snapshot.snapshotId();
    }
}
