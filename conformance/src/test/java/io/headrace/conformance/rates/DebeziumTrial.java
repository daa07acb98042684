package io.headrace.conformance.rates;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.kit.Libraries;
import io.headrace.plugins.debezium.TableOrigin;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The {@code debezium} source beside the bare embedded engine. Both catch up on the same inserts in PostgreSQL. */
final class DebeziumTrial extends SourceTrial {
    private final URLClassLoader bareLoader;
    private Db db;

    DebeziumTrial(int count) throws IOException {
        super(count);
        ClassLoader platform = ClassLoader.getPlatformClassLoader();
        List<URL> jars = new ArrayList<>(
                List.of(((URLClassLoader) Libraries.installed().load("debezium-postgresql", platform)).getURLs()));
        jars.add(TableOrigin.class.getProtectionDomain().getCodeSource().getLocation());
        this.bareLoader = new URLClassLoader(jars.toArray(URL[]::new), platform);
    }

    @Override
    String keys() {
        return "type: debezium, connector: postgresql, host: 127.0.0.1, port: %d, database: %s, user: %s, tables: [public.t], quietFor: 1s"
                .formatted(DbServer.POSTGRESQL.port(), db.name(), db.user());
    }

    /** Both sides get a slot from before the backlog. The last turn's database is dropped, to bound the data. */
    @Override
    double headraceSeconds(LocalServer server) throws Exception {
        if (db != null) {
            db.awaitRows("SELECT slot_name FROM pg_replication_slots WHERE active");
            db.run("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
            DbServer.POSTGRESQL.admin().run("DROP DATABASE " + db.name() + " WITH (FORCE)");
        }
        db = DbServer.POSTGRESQL.create().run("CREATE TABLE t (" + Orders.COLUMNS + ")");
        Files.writeString(server.config(), "sources: {s: {" + keys() + "}}");
        assertThat(server.drain()).as("run --once got to the end").isTrue();
        db.run("CREATE PUBLICATION bare FOR TABLE t", "SELECT pg_create_logical_replication_slot('bare', 'pgoutput')");
        Orders.insert(db, count);
        return super.headraceSeconds(server);
    }

    /** The turn ends at the last row, so that the engine's stop is not timed. */
    @Override
    @SuppressWarnings("unchecked") // The class is named here, and is such a type.
    void read(SyncedLog log) throws Exception {
        var engine = (BiConsumer<Properties, Predicate<List<Object[]>>>) bareLoader
                .loadClass("io.headrace.plugins.debezium.BareEngine")
                .getConstructor()
                .newInstance();
        CompletableFuture<Void> done = new CompletableFuture<>();
        int[] left = {count};
        Thread thread = new Thread(() -> engine.accept(bareProperties(), rows -> {
            try {
                for (Object[] row : rows) {
                    log.add(Orders.ofRow(row));
                }
                log.sync();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            left[0] -= rows.size();
            return left[0] > 0 || !done.complete(null);
        }));
        thread.setContextClassLoader(bareLoader);
        thread.start();
        done.get(2, TimeUnit.MINUTES);
    }

    /** It has the source's tuning, but not the transaction marks and column types that only the source needs. */
    private Properties bareProperties() {
        Properties properties = new Properties();
        properties.setProperty("name", "bare");
        properties.setProperty("topic.prefix", db.name());
        properties.setProperty("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
        properties.setProperty("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
        properties.setProperty("database.hostname", "127.0.0.1");
        properties.setProperty("database.port", Integer.toString(DbServer.POSTGRESQL.port()));
        properties.setProperty("database.dbname", db.name());
        properties.setProperty("database.user", db.user());
        properties.setProperty("plugin.name", "pgoutput");
        properties.setProperty("slot.name", "bare");
        properties.setProperty("publication.name", "bare");
        properties.setProperty("table.include.list", "public.t");
        properties.setProperty("snapshot.mode", "no_data");
        properties.setProperty("poll.interval.ms", "20");
        properties.setProperty("extended.headers.enabled", "false");
        return properties;
    }
}
