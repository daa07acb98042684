package io.headrace.compare;

import static io.headrace.compare.Contenders.HEADRACE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.agrona.CloseHelper;

/** The pairs of databases that replication is measured between. A pair's servers run only while that pair is measured. */
final class ReplicaRoutes implements Closeable {
    static final String TO_SQLITE = HEADRACE + ", PostgreSQL to SQLite";

    private final Deque<DatabaseHost> started = new ArrayDeque<>();
    private final Path folder;
    private final ComparisonPlan plan;
    private final Pgbench pgbench;
    private final Results results;

    ReplicaRoutes(Path folder, ComparisonPlan plan, Pgbench pgbench, Results results) {
        this.folder = folder;
        this.plan = plan;
        this.pgbench = pgbench;
        this.results = results;
    }

    static String mysqlName() {
        return "%s, %s to %2$s".formatted(HEADRACE, InstalledPrograms.mysqlProduct());
    }

    void postgresToPostgres(Path programs) throws IOException {
        PostgresHost source = keep(new PostgresHost(programs, folder, true));
        PostgresHost target = keep(new PostgresHost(programs, folder, false));
        measure(
                source,
                target,
                new HeadraceReplicator(HEADRACE, source, target, folder),
                new NativeReplicator(source, target, folder));
    }

    void postgresToSqlite(Path programs) throws IOException {
        SourceHost source = keep(new PostgresHost(programs, folder, true));
        DatabaseHost target = keep(new SqliteHost(folder.resolve("sqlite")));
        measure(source, target, new HeadraceReplicator(TO_SQLITE, source, target, folder));
    }

    void mysqlToMysql(MySqlHost.Installation mysql) throws IOException {
        SourceHost source = keep(new MySqlHost(mysql, folder, true));
        DatabaseHost target = keep(new MySqlHost(mysql, folder, false));
        measure(source, target, new HeadraceReplicator(mysqlName(), source, target, folder));
    }

    /** Stops the servers that are running. Any thread may call it. */
    @Override
    public synchronized void close() {
        CloseHelper.closeAll(started);
        started.clear();
    }

    private void measure(SourceHost source, DatabaseHost target, Replicator... contenders) throws IOException {
        new ReplicaTrial(source, target, pgbench, results).run(plan, List.of(contenders));
        close();
    }

    private synchronized <T extends DatabaseHost> T keep(T host) {
        started.push(host);
        return host;
    }
}
