package io.headrace.plugins.jdbc.mysql;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import io.headrace.plugins.jdbc.capture.Capture;
import io.headrace.plugins.jdbc.capture.CaptureSource;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import io.headrace.plugins.jdbc.capture.LogStream;
import io.headrace.plugins.jdbc.capture.Snapshot;
import io.headrace.plugins.jdbc.capture.TrackedTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Captures MySQL or MariaDB tables through the binary log. A table that is made later starts empty there. */
final class MySqlSource extends CaptureSource {
    private final MySqlType.Config config;
    private @Nullable MySqlServer server;

    MySqlSource(MySqlType.Config config, Inlet inlet) {
        super(config.database(), config.capture(), inlet, "");
        this.config = config;
    }

    @Override
    public long heldLogBytes() {
        return -1;
    }

    @Override
    protected IOException failure(SQLException cause) {
        return new IOException(
                String.valueOf(config.database().failure(cause).getMessage()).replaceFirst("(?<![.;])\\z", ".")
                        + advice(cause),
                cause);
    }

    @Override
    protected StoredDocument connect(@Nullable StoredDocument stored, @Nullable StoredDocument loadingFrom)
            throws SQLException, IOException {
        MySqlServer checked = server();
        checked.check();
        if (stored == null) {
            StoredDocument start =
                    new StoredDocument("The end of the log", Binlog.position(checked, checked.present()));
            track(checked.tables());
            return start;
        }
        if (!stored.text("server").equals(checked.identity())) {
            return afterFailover(stored);
        }
        for (StoredDocument needed : List.of(stored, requireNonNullElse(loadingFrom, stored))) {
            if (!checked.holds(placeOf(needed))) {
                throw new IOException("the binary log no longer has " + placeOf(needed)
                        + ", so changes are missing. Raise binlog_expire_logs_seconds." + Capture.WAY_OUT);
            }
        }
        for (TrackedTable table : tables.migrate(checked.tables(), checked.ownSchema, true)) {
            tables.setShape(table, new TableShape(checked.columns(checked.session, table.name), false).json());
        }
        return stored;
    }

    @Override
    protected LogStream follow(StoredDocument position) throws SQLException {
        return new Binlog(position, config, server(), tables, changes, log);
    }

    @Override
    protected long present() throws SQLException {
        return server().present().order();
    }

    /** The log shows DDL. The catalog adds the tables that have had no row to announce them, or were made in a part of the log that was passed over. */
    @Override
    protected Findings review() throws SQLException, IOException {
        List<TableName> named = track(server().tables());
        return () -> {
            for (TableName name : named) {
                TrackedTable table = tables.get(name);
                if (table == null && config.capture().fullLoad()) {
                    tables.await(name, TableStatus.Reload.AUTOMATIC);
                } else if (table == null) {
                    changes.stale(tables.follow(name), "it was created in a way that the log does not show");
                } else if (config.capture().fullLoad()
                        && !tables.isKnown(name)
                        && !table.isLoading()
                        && !table.isStale()) {
                    tables.want(table, TableStatus.Reload.AUTOMATIC);
                }
            }
        };
    }

    @Override
    protected Snapshot snapshot(List<TableName> names, boolean forLoad) throws SQLException {
        ConsistentSnapshot snapshot = new ConsistentSnapshot(server(), watchdog.open());
        try {
            if (forLoad) {
                snapshot.tieToLog(names, watchdog);
            }
            return snapshot;
        } catch (SQLException e) {
            snapshot.close();
            throw e;
        }
    }

    @Override
    protected CapturedTable describe(TrackedTable table) throws SQLException {
        return server().table(table.name, TableShape.parse(table.shape).columns());
    }

    /** Takes up the tables that the config names and its earlier patterns did not. Returns all that it names. */
    private List<TableName> track(List<TableName> existing) throws SQLException, IOException {
        MySqlServer checked = server();
        List<TableName> named = existing.stream()
                .filter(name -> config.capture().names(name, checked.ownSchema))
                .toList();
        for (String schema : named.stream().map(TableName::schema).distinct().toList()) {
            if (!checked.whyUnlogged(schema).isEmpty()) {
                throw new IOException(checked.whyUnlogged(schema));
            }
        }
        if (!tables.hasNewPatterns()) {
            return named;
        }
        Optional<String> unmatched = TablePattern.unmatched(config.capture().tables(), existing, checked.ownSchema);
        if (unmatched.isPresent()) {
            throw new IOException(unmatched.get());
        }
        for (TableName name : named) {
            if (tables.get(name) != null || tables.wasNamed(name, checked.ownSchema)) {
                continue;
            }
            if (config.capture().fullLoad()) {
                tables.await(name, TableStatus.Reload.REPLACE);
            } else {
                tables.setShape(
                        tables.followExisting(name),
                        new TableShape(checked.columns(checked.session, name), false).json());
            }
        }
        tables.adoptPatterns(checked.ownSchema);
        return named;
    }

    /** Another server has the address. Places in the old log mean nothing to it, so tables that depend on one are loaded again. */
    private StoredDocument afterFailover(StoredDocument stored) throws SQLException, IOException {
        MySqlServer checked = server();
        String gtids = Binlog.gtidsOf(stored);
        if (gtids.isEmpty()) {
            throw new IOException("this is not the server whose binary log was being read, so " + placeOf(stored)
                    + " means nothing here, and that log had no GTIDs." + Capture.WAY_OUT);
        }
        if (!checked.hasAll(gtids)) {
            throw new IOException(
                    "this server has taken over from another, and lacks transactions that were read there (" + gtids
                            + "). If it is a replica, let it catch up." + Capture.WAY_OUT);
        }
        for (TrackedTable table : tables.all()) {
            if (!table.isLoading() && table.wasLoadedAfter(placeOf(stored).order())) {
                changes.stale(table, "the server failed over during a load");
            }
        }
        abandonLoad();
        tables.forgetPlaces();
        Map<String, Object> position = Binlog.position(checked, checked.oldest());
        position.putAll(Documents.object(
                "gtids",
                gtids,
                "byGtidUntil",
                present(),
                "rows",
                stored.whole("rows"),
                "transaction",
                stored.text("transaction")));
        return new StoredDocument(stored.where(), position);
    }

    private MySqlServer server() throws SQLException {
        if (server == null) {
            server = new MySqlServer(session());
        }
        return server;
    }

    private static BinlogPosition placeOf(StoredDocument position) {
        return new BinlogPosition(position.text("file"), position.whole("offset"));
    }

    private String advice(SQLException failure) {
        try {
            return server == null ? "" : server.advice(failure.getErrorCode());
        } catch (SQLException lost) {
            return "";
        }
    }
}
