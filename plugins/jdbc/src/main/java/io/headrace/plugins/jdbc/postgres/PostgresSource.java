package io.headrace.plugins.jdbc.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.Backoff;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.capture.CaptureSource;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import io.headrace.plugins.jdbc.capture.LogStream;
import io.headrace.plugins.jdbc.capture.Snapshot;
import io.headrace.plugins.jdbc.capture.TrackedTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Captures PostgreSQL tables through a publication and a replication slot. */
final class PostgresSource extends CaptureSource {
    private static final Map<String, String> REPLICATION =
            Map.of("replication", "database", "assumeMinServerVersion", "13", "preferQueryMode", "simple");

    /** No table streams while a snapshot waits for open transactions. Each try that times out doubles the wait, up to the longest. */
    private static final Backoff PATIENCE = Backoff.ofMillis(1000, 30_000);

    private final PostgresType.Config config;
    private @Nullable ReplicationSetup setup;
    private @Nullable Relations relations;
    private int failedSnapshots;
    private String warning = "";
    private volatile long heldLogBytes;

    PostgresSource(PostgresType.Config config, Inlet inlet) {
        super(config.database(), config.capture(), inlet, "postgres.cdc.operation");
        this.config = config;
    }

    @Override
    public long heldLogBytes() {
        return heldLogBytes;
    }

    @Override
    protected StoredDocument connect(@Nullable StoredDocument stored, @Nullable StoredDocument loadingFrom)
            throws SQLException, IOException {
        ReplicationSetup server = setup();
        server.checkServer();
        List<ReplicationSetup.NamedTable> named = server.tables(tables.hasNewPatterns());
        if (stored == null) {
            server.publish(server.unpublished(named.stream()
                    .filter(table -> table.problem().isEmpty())
                    .map(ReplicationSetup.NamedTable::name)
                    .toList()));
            return new StoredDocument("The slot's position", PgOutput.position(server.openSlot(), 0, 0));
        }
        present();
        server.checkSlot(Math.min(
                stored.whole("lsn"), requireNonNullElse(loadingFrom, stored).whole("lsn")));
        tables.migrate(named.stream().map(ReplicationSetup.NamedTable::name).toList(), server.ownSchema, false);
        return stored;
    }

    @Override
    protected LogStream follow(StoredDocument position) throws SQLException {
        return new SlotStream(
                () -> watchdog.open(REPLICATION), setup(), new PgOutput(position, relations(), tables, changes, log));
    }

    @Override
    protected long present() throws SQLException {
        List<Long> extent = setup().extent();
        heldLogBytes = extent.get(1);
        return extent.get(0);
    }

    @Override
    protected Findings review() throws SQLException, IOException {
        ReplicationSetup server = setup();
        List<ReplicationSetup.NamedTable> named = server.tables(false);
        track(named);
        Map<Long, TableShape> shapes = relations()
                .shapes(named.stream().map(ReplicationSetup.NamedTable::id).toList());
        Map<TableName, TableShape> found = new HashMap<>();
        List<String> warnings = new ArrayList<>();
        for (ReplicationSetup.NamedTable table : named) {
            TableShape shape = shapes.get(table.id());
            found.put(table.name(), requireNonNullElse(shape, TableShape.UNKNOWN));
            boolean isHarmed =
                    table.isHarmed() && shape != null && !shape.published().isEmpty() && !server.withdraw(table.name());
            if (!table.problem().isEmpty()) {
                warnings.add((isHarmed ? "The publication makes updates of " + table.name() + " fail. " : "")
                        + table.problem());
            }
        }
        warn(warnings.isEmpty() ? "" : warnings.get(0));
        Map<TrackedTable, String> before = new HashMap<>();
        tables.all().stream().filter(table -> !table.isLoading()).forEach(table -> before.put(table, table.shape));
        return () -> apply(before, found);
    }

    @Override
    protected Snapshot snapshot(List<TableName> names, boolean forLoad) throws SQLException, IOException {
        ReplicationSetup server = setup();
        if (forLoad) {
            Set<TableName> fit = server.tables(false).stream()
                    .filter(table -> table.problem().isEmpty())
                    .map(ReplicationSetup.NamedTable::name)
                    .collect(Collectors.toSet());
            server.publish(
                    server.unpublished(names.stream().filter(fit::contains).toList()));
        }
        ExportedSnapshot snapshot = new ExportedSnapshot(watchdog.open(), server.publication, relations());
        if (forLoad) {
            try (SqlSession replication = watchdog.open(REPLICATION)) {
                snapshot.tieToLog(replication, PATIENCE.pause(failedSnapshots++));
                failedSnapshots = 0;
            } catch (SQLException e) {
                snapshot.close();
                throw e;
            }
        }
        return snapshot;
    }

    @Override
    protected CapturedTable describe(TrackedTable table) throws SQLException {
        return relations().describe(table.name, table.shape.isEmpty() ? null : TableShape.parse(table.shape));
    }

    /** A table that appears later is loaded even without {@code fullLoad}, since the log lacks its rows from before it was published. */
    private void track(List<ReplicationSetup.NamedTable> named) throws SQLException, IOException {
        ReplicationSetup server = setup();
        List<ReplicationSetup.NamedTable> added =
                named.stream().filter(table -> tables.get(table.name()) == null).toList();
        for (ReplicationSetup.NamedTable table : added) {
            boolean wasNamed = tables.wasNamed(table.name(), server.ownSchema);
            if (config.capture().fullLoad() || wasNamed || !table.problem().isEmpty()) {
                tables.await(table.name(), wasNamed ? TableStatus.Reload.AUTOMATIC : TableStatus.Reload.REPLACE);
            } else {
                server.publish(server.unpublished(List.of(table.name())));
                tables.followExisting(table.name()).id = table.id();
            }
        }
        tables.adoptPatterns(server.ownSchema);
        named.forEach(table -> tables.setProblem(requireNonNull(tables.get(table.name())), table.problem()));
        List<List<String>> generated = added.isEmpty()
                ? List.of()
                : relations()
                        .generated(added.stream()
                                .map(ReplicationSetup.NamedTable::id)
                                .toList());
        if (!generated.isEmpty()) {
            inlet.warn("the log has no generated columns, so these are not captured: "
                    + generated.stream().map(column -> String.join(".", column)).collect(Collectors.joining(", "))
                    + ". Generate them in the copy too.");
        }
    }

    /** A table whose shape the log has since changed waits for the next look. */
    @SuppressWarnings("ReferenceEquality") // A shape that has been replaced is newer than this look, whatever it says.
    private void apply(Map<TrackedTable, String> before, Map<TableName, TableShape> found) throws SQLException {
        ShapeWatch watch = new ShapeWatch(tables, changes, relations());
        for (TrackedTable table : List.copyOf(tables.all())) {
            TableShape now = found.get(table.name);
            if (table.isLoading() || before.get(table) != table.shape || now == TableShape.UNKNOWN) {
                continue;
            }
            if (now == null) {
                changes.dropped(table, Map.of());
            } else if (table.id != 0) {
                watch.onReview(table, now);
            }
        }
    }

    private void warn(String problem) {
        if (!problem.equals(warning)) {
            warning = problem;
            inlet.warn(problem);
        }
    }

    private ReplicationSetup setup() throws SQLException {
        if (setup == null) {
            setup = new ReplicationSetup(session(), config, inlet.id());
        }
        return setup;
    }

    private Relations relations() throws SQLException {
        if (relations == null) {
            relations = new Relations(session(), setup().publication);
        }
        return relations;
    }
}
