package io.headrace.plugins.jdbc.capture;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.table.Notice;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes what a log or a catalog says of a table, and applies the source's one rule: where the log cannot tell what happened
 * to a table, that table is loaded again, unless the config says otherwise.
 */
public final class TableChanges {
    /** Describes a table by its stored shape. */
    @FunctionalInterface
    public interface Describer {
        CapturedTable describe(TrackedTable table) throws SQLException;
    }

    /** Past either limit a table is diverged, since loads without end would burden its source and hold its copy still. */
    private static final int MAX_LOADS_AN_HOUR = 20;

    private static final int MAX_SPOILED_LOADS = 4;
    private static final long HOUR_NANOS = Duration.ofHours(1).toNanos();

    private final Capture capture;
    private final TrackedTables tables;
    private final ChangeLog log;
    private final Inlet inlet;
    private final Describer describer;
    private final KeyRanges ranges;

    TableChanges(
            Capture capture, TrackedTables tables, ChangeLog log, Inlet inlet, Describer describer, KeyRanges ranges) {
        this.capture = capture;
        this.tables = tables;
        this.log = log;
        this.inlet = inlet;
        this.describer = describer;
        this.ranges = ranges;
    }

    /** Adds an owed change, and returns its record for the caller's headers, or null if the journal is not to get it. */
    public @Nullable Item add(
            TrackedTable tracked,
            CapturedTable table,
            Operation operation,
            @Nullable Image after,
            @Nullable Image before,
            long place,
            long micros)
            throws SQLException, IOException {
        if (tracked.trouble == TableStatus.State.STOPPED) {
            return null;
        }
        if (!tracked.isTornAt(place) || tracked.isStale()) {
            return add(tracked, table, operation, after, before, micros);
        }
        return switch (ranges.judge(tracked, table, after, before, place)) {
            case OWED -> add(tracked, table, operation, after, before, micros);
            case LOADED -> null;
            case LEAVES -> add(tracked, table, Operation.DELETE, null, before, micros);
            case ENTERS -> add(tracked, table, Operation.INSERT, after, null, micros);
            case UNCLEAR -> {
                stale(tracked, "it changed in a way that its interrupted load cannot take up");
                yield null;
            }
        };
    }

    /**
     * Reports a change that a copy can follow exactly. The table's shape must be the new one.
     *
     * @param isBeforeRow whether a row of the table follows in this transaction
     */
    public void altered(TrackedTable table, ColumnChanges changes, Map<String, Object> details, boolean isBeforeRow)
            throws SQLException {
        boolean follows = switch (capture.onSchemaChange()) {
            case FOLLOW -> true;
            case WARN -> !changes.changesRows();
            case STOP -> !changes.changesColumns();
        };
        if (!follows || table.isStale()) {
            altered(table, "its columns changed", details);
            return;
        }
        if (isBeforeRow) {
            log.expectRow();
        }
        Map<String, Object> fields = new LinkedHashMap<>(details);
        fields.putAll(Documents.object(
                "exact", true, "renamed", changes.renamed(), "added", changes.added(), "defaults", changes.defaults()));
        ddl(table, fields);
    }

    /** Reports a change of schema whose effect on the rows the log does not have. */
    public void altered(TrackedTable table, String cause, Map<String, Object> details) throws SQLException {
        Map<String, Object> fields = new LinkedHashMap<>(details);
        fields.put("cause", cause);
        ddl(table, fields);
        stale(table, cause);
    }

    public void dropped(TrackedTable table, Map<String, Object> details) throws SQLException {
        Map<String, Object> fields = new LinkedHashMap<>(details);
        fields.put("dropped", true);
        ddl(table, fields);
        tables.remove(table);
    }

    /** Notes that the journal lacks some of what happened to the table. {@code cause} completes "The table changed:". */
    public void stale(TrackedTable table, String cause) throws SQLException {
        if (table.isStale()) {
            return;
        }
        String obstacle = capture.onSchemaChange() != Capture.OnSchemaChange.FOLLOW
                ? "onSchemaChange is " + capture.onSchemaChange().name().toLowerCase(Locale.ROOT)
                : !capture.fullLoad()
                        ? "fullLoad is false"
                        : isLoadedTooOften(table) ? "this happens too often for loads to keep up" : "";
        boolean reloads = obstacle.isEmpty();
        if (reloads) {
            tables.want(table, TableStatus.Reload.AUTOMATIC);
            table.reloadNanos.add(System.nanoTime());
            table.reason = cause + ", so it is loaded again.";
        } else {
            trouble(
                    table,
                    capture.onSchemaChange() == Capture.OnSchemaChange.STOP
                            ? TableStatus.State.STOPPED
                            : TableStatus.State.DIVERGED,
                    cause + ", and " + obstacle + ". Run " + Notice.reloadCommand(table.name) + ".");
        }
        notice(table, Notice.STALE, Documents.object("cause", cause, "reloads", reloads), "");
    }

    /** Stops a table that cannot be captured if the config allows that, and otherwise fails the source. */
    public <E extends Exception> void fail(TrackedTable table, E failure) throws E {
        if (!capture.setAside()) {
            throw failure;
        }
        trouble(
                table,
                TableStatus.State.STOPPED,
                String.valueOf(failure.getMessage()).replace(Capture.WAY_OUT, "") + " Then run "
                        + Notice.reloadCommand(table.name) + ".");
    }

    void notice(TrackedTable table, Notice notice, Map<String, Object> fields, String place) throws SQLException {
        log.notice(describer.describe(table), notice, fields, place);
    }

    private static boolean isLoadedTooOften(TrackedTable table) {
        table.reloadNanos.removeIf(nanos -> System.nanoTime() - nanos > HOUR_NANOS);
        return table.reloadNanos.size() >= MAX_LOADS_AN_HOUR
                || (table.isLoading && table.spoiledLoads >= MAX_SPOILED_LOADS);
    }

    private void ddl(TrackedTable table, Map<String, Object> fields) throws SQLException {
        CapturedTable described = describer.describe(table);
        fields.put("columns", described.types());
        log.notice(described, Notice.DDL, fields, "");
    }

    private void trouble(TrackedTable table, TableStatus.State state, String reason) {
        table.trouble = state;
        table.reason = reason;
        tables.touch();
        inlet.warn(table.name + " is " + state.word() + ": " + reason);
    }

    private @Nullable Item add(
            TrackedTable tracked,
            CapturedTable table,
            Operation operation,
            @Nullable Image after,
            @Nullable Image before,
            long micros)
            throws IOException {
        try {
            Item item = log.add(table, operation, after, before);
            tracked.count(operation, micros);
            if (!tracked.isKnown) {
                tables.markKnown(tracked);
            }
            return item;
        } catch (ChangeLog.RowTooLarge e) {
            fail(tracked, e);
            return null;
        }
    }
}
