package io.headrace.plugins.jdbc.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.Catalog;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Loads some tables from one snapshot while the source streams the others. Every consumer sees a table's earlier changes,
 * then a truncate, the rows, and the later changes, with no gap or overlap:
 *
 * <ol>
 *   <li>{@link Phase#LEAD_IN}: the log is read up to the snapshot's place.
 *   <li>{@link Phase#READ}: the rows are read, and the tables' changes are passed over.
 *   <li>{@link Phase#CATCH_UP}: the log is read again from the snapshot's place, for these tables alone.
 * </ol>
 *
 * <p>Rows come in key order, and each commit stores the last key. After an interruption a new snapshot supplies the rest.
 */
final class LoadJob implements AutoCloseable {
    enum Phase {
        LEAD_IN,
        READ,
        CATCH_UP
    }

    /** Opens a snapshot for these tables. */
    @FunctionalInterface
    interface Snapshots {
        Snapshot open(List<TableName> tables) throws SQLException, IOException;
    }

    private final TrackedTables tables;
    private final TableChanges changes;
    private final ChangeLog log;
    private final Inlet inlet;
    private final Snapshots snapshots;
    private final Map<TableName, Snapshot.Described> described = new HashMap<>();

    /** Parents first. */
    private List<TableName> names = List.of();

    private Phase phase = Phase.LEAD_IN;
    private Map<?, ?> from = Map.of();
    private long since;

    /** The place in the log at which the tables have caught up. */
    private long until;

    private int done;
    private List<String> lastKey = List.of();
    private @Nullable Snapshot snapshot;
    private Snapshot.@Nullable Rows rows;

    LoadJob(TrackedTables tables, TableChanges changes, ChangeLog log, Inlet inlet, Snapshots snapshots) {
        this.tables = tables;
        this.changes = changes;
        this.log = log;
        this.inlet = inlet;
        this.snapshots = snapshots;
    }

    /** Takes the snapshot from which these tables are to be loaded. */
    void start(List<TableName> wanted) throws SQLException, IOException {
        names = wanted;
        Snapshot first = open();
        names = Catalog.parentsFirst(first.session(), wanted);
        from = first.position();
        since = first.since();
        for (TableName name : names) {
            TrackedTable table = requireNonNull(tables.get(name));
            table.isLoading = true;
            table.until = table.isKnown ? Math.min(table.until, since) : 0;
        }
        tables.touch();
    }

    /** Takes up the job that {@link #plan} and {@link #progress} describe. */
    void resume(StoredDocument plan, StoredDocument progress) {
        names = plan.objects("tables").stream().map(TableName::from).toList();
        from = plan.object("from").members();
        since = plan.whole("since");
        until = plan.whole("until");
        phase = Phase.valueOf(plan.text("phase"));
        done = (int) progress.whole("done");
        lastKey = progress.texts("lastKey");
        loading(done).ifPresent(table -> table.setLoaded(progress.whole("rows")));
    }

    /** What changes only along with the tables. */
    Map<String, Object> plan() {
        return Documents.object(
                "tables",
                names.stream().map(TableName::document).toList(),
                "from",
                from,
                "since",
                since,
                "until",
                until,
                "phase",
                phase.name());
    }

    /** What changes with every commit. */
    Map<String, Object> progress() {
        return Documents.object(
                "done",
                done,
                "lastKey",
                lastKey,
                "rows",
                loading(done).map(TrackedTable::loaded).orElse(0L));
    }

    Phase phase() {
        return phase;
    }

    /** The position of the first snapshot. */
    Map<?, ?> from() {
        return from;
    }

    /** The place of the first snapshot, from which the log must be kept. */
    long since() {
        return since;
    }

    boolean isCaughtUpAt(long place) {
        return phase == Phase.CATCH_UP && place >= until;
    }

    /** Announces the loads. Children are truncated before their parents. */
    void begin() throws SQLException, IOException {
        Snapshot now = snapshot != null ? snapshot : open();
        Map<TableName, Set<String>> reactions = Catalog.reactions(now.session(), names);
        for (int i = names.size() - 1; i >= 0; i--) {
            TrackedTable table = present(i).orElse(null);
            if (table != null) {
                announce(table, requireNonNullElse(table.wanted, TableStatus.Reload.AUTOMATIC), now, reactions);
            }
        }
        phase = Phase.READ;
        tables.touch();
    }

    /** Adds rows until the inlet is full, and returns whether all tables have been read. */
    boolean read() throws SQLException, IOException {
        Snapshot now = snapshot != null ? snapshot : reopen();
        for (; done < names.size(); done++) {
            TrackedTable table = loading(done).orElse(null);
            if (table != null && !read(table, requireNonNull(described.get(table.name)), now)) {
                return false;
            }
            rows = null;
            lastKey = List.of();
        }
        close();
        return true;
    }

    /** Has the log count for these tables again. Before {@code place} it then counts for them alone. */
    void catchUp(long place) {
        for (TrackedTable table : tables.all()) {
            if (table.isLoading) {
                table.until = TrackedTable.NO_END;
            } else {
                table.since = Math.max(table.since, place);
            }
        }
        until = Math.max(until, place);
        tables.setReadBefore(place);
        phase = Phase.CATCH_UP;
        tables.touch();
    }

    /** Tells replicas, in one transaction, that the tables are complete. */
    void finish() throws SQLException {
        List<TrackedTable> ready = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            loading(i).ifPresent(table -> {
                table.isLoading = false;
                table.parts.clear();
                table.spoiledLoads = table.wanted == null ? 0 : table.spoiledLoads + 1;
                if (table.wanted == null && table.trouble != TableStatus.State.STOPPED) {
                    table.reason = table.isStale() ? table.reason : "";
                    ready.add(table);
                }
            });
        }
        for (int i = 0; i < ready.size(); i++) {
            changes.notice(ready.get(i), Notice.READY, Map.of(), i == ready.size() - 1 ? "last" : "more");
        }
        tables.touch();
    }

    @Override
    public void close() {
        CloseHelper.quietClose(snapshot);
        snapshot = null;
        rows = null;
    }

    private boolean read(TrackedTable tracked, Snapshot.Described table, Snapshot now)
            throws SQLException, IOException {
        if (tracked.trouble == TableStatus.State.STOPPED) {
            return true;
        }
        Snapshot.Rows open = rows != null ? rows : now.read(table, lastKey);
        rows = open;
        for (Image row = open.next(); row != null; row = open.next()) {
            try {
                log.load(table.table(), row);
            } catch (ChangeLog.RowTooLarge e) {
                changes.fail(tracked, e);
                while (row != null) { // The session can serve the next table only once this one is read out.
                    row = open.next();
                }
                return true;
            }
            tracked.count(Operation.LOAD, 0);
            if (inlet.isFull()) {
                Image last = row;
                lastKey = table.order().stream()
                        .map(column -> requireNonNull(table.table().valueOf(last, column)))
                        .toList();
                return false;
            }
        }
        log.event("table-finished", tracked.name.document("record-count", tracked.loaded()));
        return true;
    }

    private Snapshot open() throws SQLException, IOException {
        List<TableName> left = names.subList(done, names.size());
        Snapshot opened = snapshots.open(left);
        snapshot = opened;
        described.clear();
        try {
            for (TableName name : left) {
                Optional.ofNullable(opened.describe(name)).ifPresent(table -> described.put(name, table));
            }
        } catch (SQLException e) {
            close();
            throw e;
        }
        Set<Long> ids = described.values().stream().map(Snapshot.Described::id).collect(Collectors.toSet());
        for (TrackedTable other : tables.all()) {
            if (other.id != 0 && ids.contains(other.id) && !described.containsKey(other.name)) {
                changes.stale(other, "it has been given another name");
            }
        }
        until = opened.since();
        return opened;
    }

    /** Goes on after an interruption. The table in hand starts again if it has no usable key, or was altered. */
    private Snapshot reopen() throws SQLException, IOException {
        Snapshot later = open();
        for (int i = done; i < names.size(); i++) {
            TrackedTable table = present(i).orElse(null);
            if (table == null) {
                continue;
            }
            Snapshot.Described now = requireNonNull(described.get(table.name));
            if (table.loaded() == 0) {
                adopt(table, later);
            } else if (!lastKey.isEmpty() && now.shape().equals(table.shape)) {
                table.order = now.order().stream()
                        .map(column -> now.table().columns.get(column).name())
                        .toList();
                table.parts.add(new TrackedTable.Part(lastKey, later.since()));
                table.estimate = now.estimate();
            } else {
                lastKey = List.of();
                announce(table, table.loadKind, later, Catalog.reactions(later.session(), names));
            }
        }
        tables.touch();
        return later;
    }

    private void announce(
            TrackedTable table, TableStatus.Reload kind, Snapshot now, Map<TableName, Set<String>> reactions)
            throws SQLException, IOException {
        adopt(table, now);
        table.loadKind = kind;
        table.wanted = null;
        table.trouble = TableStatus.State.STREAMING;
        table.until = 0;
        table.setLoaded(0);
        changes.notice(
                table,
                Notice.STARTED,
                Documents.object(
                        "kind",
                        kind.name(),
                        "isReload",
                        table.isKnown,
                        "reactions",
                        reactions.getOrDefault(table.name, Set.of())),
                "");
        if (table.isKnown) {
            log.load(requireNonNull(described.get(table.name)).table(), null);
        }
        tables.markKnown(table);
    }

    private void adopt(TrackedTable table, Snapshot now) {
        Snapshot.Described found = requireNonNull(described.get(table.name));
        table.id = found.id();
        table.shape = found.shape();
        table.estimate = found.estimate();
        table.since = now.since();
        table.parts.clear();
    }

    /** The table at this index, unless it has been dropped, which this reports if the snapshot is the first to know. */
    private Optional<TrackedTable> present(int index) throws SQLException {
        Optional<TrackedTable> table = loading(index);
        if (table.isPresent() && !described.containsKey(table.get().name)) {
            changes.dropped(table.get(), Map.of());
            return Optional.empty();
        }
        return table;
    }

    private Optional<TrackedTable> loading(int index) {
        return Optional.ofNullable(index < names.size() ? tables.get(names.get(index)) : null)
                .filter(table -> table.isLoading);
    }
}
