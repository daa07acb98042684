package io.headrace.plugins.jdbc.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.Backoff;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.SqlSource;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * What both CDC sources do in each poll: follow the log, look at the database now and then, and move a load on. Nothing is
 * confirmed to the database before it is on disk.
 */
public abstract class CaptureSource extends SqlSource implements PollingType.Capturing {
    /** What a look at the catalog found, to be acted on once the log has been read as far as that look. */
    @FunctionalInterface
    protected interface Findings {
        void apply() throws SQLException, IOException;
    }

    private record Look(Instant at, long place, Findings findings) {}

    /** How often the database's position is read. It also finds a frozen server, and keeps the session from idling out. */
    private static final long LOOK_NANOS = SECONDS.toNanos(1);

    /** The catalog is read no more often than takes this share of the time, and only after the log has moved. */
    private static final int REST_PER_REVIEW = 100;

    /** How often a position that has moved past no records is stored, so that the database can discard its log. */
    private static final long STORE_NANOS = SECONDS.toNanos(1);

    /** For each hundred tables, how often their counts are stored. A crash loses the counts since. */
    private static final long COUNTS_NANOS = SECONDS.toNanos(5);

    private static final Backoff SNAPSHOT_BACKOFF = Backoff.ofMillis(100, 120_000);
    private static final int TRIES_BEFORE_WARNING = 5;

    protected final TrackedTables tables;
    protected final TableChanges changes;
    protected final ChangeLog log;

    private final CaptureStore store;
    private final boolean loadsRows;
    private final Pace pace = new Pace();

    private @Nullable LogStream stream;
    private @Nullable LoadJob job;
    private @Nullable Look look;
    private boolean isSettled;
    private boolean hasNewCounts;
    private int failedSnapshots;
    private long nextSnapshotNanos;
    private long storedPlace;
    private long reviewedPlace = -1;
    private long nextReviewNanos = System.nanoTime();
    private long lookedNanos = System.nanoTime();
    private long storedNanos = System.nanoTime();
    private long countedNanos = System.nanoTime();
    private volatile Instant readThrough;

    protected CaptureSource(Database database, Capture capture, Inlet inlet, String operationAttribute) {
        super(database, inlet);
        this.loadsRows = capture.fullLoad();
        this.store = new CaptureStore(inlet);
        this.log = new ChangeLog(inlet, capture, operationAttribute);
        this.tables = new TrackedTables(capture, store.tables);
        this.changes = new TableChanges(capture, tables, log, inlet, this::describe, new KeyRanges(this::session));
        StoredDocument position = store.position;
        this.readThrough = position != null && position.has("readThrough")
                ? Instant.parse(position.text("readThrough"))
                : Instant.now();
    }

    /**
     * Checks the server, and returns the position to read from.
     *
     * @param stored the stored position, or null if the source starts afresh
     * @param loadingFrom the earlier position to which an unfinished load will go back, or null
     */
    protected abstract StoredDocument connect(@Nullable StoredDocument stored, @Nullable StoredDocument loadingFrom)
            throws SQLException, IOException;

    protected abstract LogStream follow(StoredDocument position) throws SQLException;

    /** The end of the database's log. */
    protected abstract long present() throws SQLException;

    /** Looks at the catalog, between transactions. New tables may be tracked at once. */
    protected abstract Findings review() throws SQLException, IOException;

    /** Opens a snapshot. One that is not {@code forLoad} need not know its place in the log. */
    protected abstract Snapshot snapshot(List<TableName> names, boolean forLoad) throws SQLException, IOException;

    /** Describes a table by its stored shape. */
    protected abstract CapturedTable describe(TrackedTable table) throws SQLException;

    @Override
    public final String stream() {
        return log.stream;
    }

    @Override
    public final List<TableStatus> tables() {
        return tables.all().stream().map(table -> table.status(inlet.id())).toList();
    }

    @Override
    public final Instant readThrough() {
        return readThrough;
    }

    @Override
    public final Duration pause() {
        return pace.pause();
    }

    @Override
    public final boolean reload(Map<String, TableStatus.Reload> requests) throws IOException {
        LogStream now = stream;
        if (now == null || !now.isBetweenTransactions()) {
            return false;
        }
        try {
            for (TrackedTable table : tables.all()) {
                TableStatus.Reload kind = requests.get(table.name.toString());
                if (kind == TableStatus.Reload.AUTOMATIC) {
                    changes.stale(table, "a copy of it could not follow a change");
                } else if (kind != null) {
                    tables.want(table, kind);
                }
            }
            commit(now);
            isSettled = false;
            return true;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    public final void scan(Predicate<String> isWanted, boolean withRows, RowSink sink) throws IOException {
        List<TableName> names = tables.all().stream()
                .map(table -> table.name)
                .filter(name -> isWanted.test(name.toString()))
                .toList();
        TableScan scan = new TableScan(log, some -> snapshot(some, false), sink);
        try {
            if (withRows) {
                scan.rows(names, !loadsRows);
            } else {
                scan.sequences(names);
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(stream, job);
        super.close();
    }

    /** Gives up the unfinished load, whose tables are then loaded again. */
    protected final void abandonLoad() {
        tables.all().stream().filter(TrackedTable::isLoading).forEach(table -> tables.want(table, table.loadKind));
        job = null;
    }

    @Override
    protected final boolean fetch() throws SQLException, IOException {
        LogStream now = stream != null ? stream : start();
        if (!isSettled && look == null && now.isBetweenTransactions()) {
            look(true);
        } else if (System.nanoTime() - lookedNanos > LOOK_NANOS) {
            look(now.isBetweenTransactions());
        }
        announce();
        if (now.isBetweenTransactions() && job == null && isNoTableFollowed()) {
            startLoad();
        }
        now = requireNonNull(stream);
        if (job == null
                || job.phase() == LoadJob.Phase.CATCH_UP
                || !now.isBetweenTransactions()
                || !isNoTableFollowed()
                || isLeadingIn(now)) {
            read(now);
        }
        if (now.isBetweenTransactions()) {
            settle(now);
            moveLoadOn(now);
        }
        return !isSettled
                || job != null
                || !requireNonNull(stream).isBetweenTransactions()
                || !loadable().isEmpty();
    }

    private LogStream start() throws SQLException, IOException {
        StoredDocument stored = tables.isFresh() ? null : requireNonNull(store.position);
        StoredDocument plan =
                stored == null ? null : requireNonNull(store.tables).object("load");
        if (stored != null && plan != null && plan.has("from")) {
            job = newJob();
            job.resume(plan, stored.object("load"));
        }
        LogStream first = follow(connect(stored, job == null || plan == null ? null : plan.object("from")));
        stream = first;
        storedPlace = first.place();
        return first;
    }

    private void announce() throws SQLException {
        List<TrackedTable> added = tables.takeUnannounced();
        Map<TableName, Set<String>> reactions = added.isEmpty()
                ? Map.of()
                : Catalog.reactions(
                        session(), added.stream().map(table -> table.name).toList());
        for (TrackedTable table : added) {
            changes.notice(table, Notice.KNOWN, Map.of("reactions", reactions.getOrDefault(table.name, Set.of())), "");
        }
    }

    /** Each try for a snapshot holds up the stream, and in MySQL the tables' writers, so tries are spaced out. */
    private void putOff(SQLException why) throws SQLException {
        if (!(why instanceof Snapshot.NotNow) && !SqlSession.isLockTimeout(why)) {
            throw why;
        }
        nextSnapshotNanos =
                System.nanoTime() + SNAPSHOT_BACKOFF.pause(failedSnapshots++).toNanos();
        if (failedSnapshots == TRIES_BEFORE_WARNING) {
            inlet.warn("a load is waiting for its snapshot: " + why.getMessage());
        }
    }

    private boolean isPutOff() {
        boolean isPutOff = failedSnapshots > 0 && System.nanoTime() - nextSnapshotNanos < 0;
        if (isPutOff && isNoTableFollowed()) {
            pace.onDrained(false);
        }
        return isPutOff;
    }

    private void onSnapshot() {
        if (failedSnapshots >= TRIES_BEFORE_WARNING) {
            inlet.warn("");
        }
        failedSnapshots = 0;
    }

    private void look(boolean mayReview) throws SQLException, IOException {
        lookedNanos = System.nanoTime();
        Instant at = Instant.now();
        long place = present();
        if (look != null) {
            return;
        }
        Findings findings = () -> {};
        if (mayReview && (!isSettled || (place != reviewedPlace && lookedNanos - nextReviewNanos >= 0))) {
            reviewedPlace = place;
            findings = reviewUnlessLocked();
            nextReviewNanos = lookedNanos + REST_PER_REVIEW * (System.nanoTime() - lookedNanos);
            place = present();
        } else if (!isSettled) {
            return;
        }
        look = new Look(at, place, findings);
    }

    /** A table that is being altered may be locked for long. Only a source that has yet to settle must wait for it. */
    private Findings reviewUnlessLocked() throws SQLException, IOException {
        try {
            return review();
        } catch (SQLException e) {
            if (!isSettled || !SqlSession.isLockTimeout(e)) {
                throw e;
            }
            reviewedPlace = -1;
            return () -> {};
        }
    }

    /** Reads until there is a commit's worth, a load's place is reached, or there is nothing more for now. */
    private void read(LogStream now) throws SQLException, IOException {
        while (now.take()) {
            if (now.isBetweenTransactions() ? inlet.isFull() || isDue(now) : log.mustSplit()) {
                if (!isAtLoad(now)) {
                    commitAhead(now);
                }
                pace.onBacklog();
                return;
            }
        }
        pace.onDrained(log.hasNews() || !now.isBetweenTransactions());
        if (now.isBetweenTransactions()
                && !isAtLoad(now)
                && (log.hasNews() || System.nanoTime() - storedNanos > STORE_NANOS)) {
            commit(now);
        }
    }

    private boolean isDue(LogStream now) {
        return inlet.isStopping()
                || System.nanoTime() - storedNanos > STORE_NANOS
                || isAtLoad(now)
                || (job != null && job.isCaughtUpAt(now.place()));
    }

    private boolean isLeadingIn(LogStream now) {
        return job != null && job.phase() == LoadJob.Phase.LEAD_IN && now.place() < job.since();
    }

    private boolean isAtLoad(LogStream now) {
        return job != null
                && job.phase() == LoadJob.Phase.LEAD_IN
                && now.isBetweenTransactions()
                && now.place() >= job.since();
    }

    /** Acts on the last look once the log has been read that far. */
    private void settle(LogStream now) throws SQLException, IOException {
        Look last = look;
        if (last == null || now.place() < last.place) {
            return;
        }
        look = null;
        last.findings.apply();
        if (hasNewCounts || log.hasNews()) {
            long gapNanos = COUNTS_NANOS * (1 + tables.all().size() / 100);
            if (!isSettled || System.nanoTime() - countedNanos > gapNanos) {
                tables.touch();
            }
        }
        commit(now);
        readThrough = last.at;
        isSettled = true;
        if (job == null) {
            startLoad();
        }
    }

    private void startLoad() throws SQLException, IOException {
        List<TableName> wanted = loadable();
        if (wanted.isEmpty() || isPutOff()) {
            return;
        }
        boolean isAlone = isNoTableFollowed();
        LoadJob started = newJob();
        try {
            started.start(wanted);
            onSnapshot();
        } catch (SQLException e) {
            started.close();
            putOff(e);
            return;
        }
        job = started;
        if (isAlone) {
            goTo(started.from());
        }
        pace.onBacklog();
    }

    private void moveLoadOn(LogStream before) throws SQLException, IOException {
        LoadJob load = job;
        LogStream now = requireNonNullElse(stream, before);
        if (load == null || isPutOff()) {
            return;
        }
        try {
            if (isAtLoad(now)) {
                load.begin();
            }
            if (load.phase() == LoadJob.Phase.READ) {
                pace.onBacklog();
                if (load.read()) {
                    load.catchUp(now.place());
                    now = load.since() < now.place() ? goTo(load.from()) : now;
                }
                commitAhead(now);
                onSnapshot();
            }
        } catch (Snapshot.NotNow later) {
            putOff(later);
            return;
        }
        if (load.isCaughtUpAt(now.place())) {
            load.finish();
            job = null;
            look = null;
            isSettled = false;
            commit(now);
        }
    }

    private LogStream goTo(Map<?, ?> position) throws SQLException {
        CloseHelper.quietClose(stream);
        stream = follow(new StoredDocument("The position of a load", position));
        return stream;
    }

    private void commit(LogStream now) throws SQLException, IOException {
        store(now);
        inlet.awaitCommit();
        confirm(now, storedPlace);
    }

    /** Behind a backlog, the next changes are read during the sync. The database then hears of the commit before this one. */
    private void commitAhead(LogStream now) throws SQLException, IOException {
        inlet.awaitCommit();
        long durablePlace = storedPlace;
        store(now);
        confirm(now, durablePlace);
    }

    private void store(LogStream now) throws IOException {
        if (log.hasNews() || tables.hasChanged() || now.place() != storedPlace) {
            Map<String, Object> position = now.position();
            position.put("readThrough", readThrough);
            Map<String, Object> changed = tables.hasChanged() ? tables.document() : null;
            if (job != null) {
                position.put("load", job.progress());
            }
            if (changed != null) {
                changed.put("load", job == null ? Map.of() : job.plan());
                countedNanos = System.nanoTime();
            }
            hasNewCounts = changed == null && (hasNewCounts || log.hasNews());
            store.commitAhead(position, changed);
            log.onCommit();
            storedPlace = now.place();
        }
    }

    private void confirm(LogStream now, long durablePlace) throws SQLException {
        now.confirm(job == null ? durablePlace : Math.min(durablePlace, job.since()));
        storedNanos = System.nanoTime();
    }

    private LoadJob newJob() {
        return new LoadJob(tables, changes, log, inlet, names -> snapshot(names, true));
    }

    private List<TableName> loadable() {
        return tables.all().stream()
                .filter(table -> table.wanted != null && table.problem.isEmpty())
                .map(table -> table.name)
                .toList();
    }

    private boolean isNoTableFollowed() {
        return tables.all().stream().allMatch(table -> table.until == 0);
    }
}
