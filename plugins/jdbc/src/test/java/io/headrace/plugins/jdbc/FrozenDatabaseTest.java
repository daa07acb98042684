package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Only on request, since each test waits out the watchdog. */
@EnabledIfSystemProperty(
        named = "headrace.freezes",
        matches = "true",
        disabledReason = "This test waits out timeouts for minutes. Ask for it with -Dheadrace.freezes=true.")
class FrozenDatabaseTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aTargetThatFreezesAtItsCommitWritesOnce() throws IOException {
        Db db = DbServer.MARIADB.create().run("CREATE TABLE s (n int)");
        try (Relay relay = new Relay(DbServer.MARIADB.port())) {
            server.start("flows: {f: {from: s, targets: [{type: jdbc, " + keys(db, relay) + "}]}}");
            db.awaitRows("SELECT count(*) FROM headrace_positions", "1");
            relay.freezeAt(Pattern.compile("COMMIT"));
            server.post("s", "{\"n\":1}");
            awaitReportAndMend(relay);
            assertThat(db.rows("SELECT n FROM s")).containsExactly("1");
        }
    }

    @Test
    void theMetadataStageReportsAFreezeAndGoesOn() throws IOException {
        Db db = DbServer.POSTGRESQL.create();
        try (Relay relay = new Relay(DbServer.POSTGRESQL.port())) {
            server.start("flows: {f: {from: s, stages: [{type: postgres-metadata, " + keys(db, relay)
                    + "}], targets: [{type: jdbc, " + db.yaml() + "}]}}");
            relay.freezeAt(Pattern.compile("CREATE TABLE"));
            server.post("s", "{\"n\":1}");
            awaitReportAndMend(relay);
            assertThat(db.rows("SELECT n FROM s")).containsExactly("1");
        }
    }

    @Test
    void aWaitForALockOutlastsTheWatchdogsLooks() throws IOException, SQLException {
        Db db = DbServer.POSTGRESQL.create().run("CREATE TABLE s (n int)");
        server.start("flows: {f: {from: s, targets: [{type: jdbc, " + db.yaml() + "}]}}");
        try (Connection holder = db.connect();
                Statement statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.execute("LOCK TABLE s IN EXCLUSIVE MODE");
            server.post("s", "{\"n\":1}");
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> !db.rows(
                                    "SELECT 1 FROM pg_locks WHERE NOT granted AND waitstart < now() - interval '45s'")
                            .isEmpty());
            assertThat(server.flow("f").get("state").asText()).isIn("running", "stuck");
        }
        db.awaitRows("SELECT n FROM s", "1");
    }

    private static String keys(Db db, Relay relay) {
        return db.yaml().replaceFirst("127\\.0\\.0\\.1:\\d+", relay.address());
    }

    private void awaitReportAndMend(Relay relay) throws IOException {
        await().atMost(PATIENCE)
                .untilAsserted(
                        () -> assertThat(server.flow("f").toString()).contains(relay.address(), "does not answer"));
        relay.mend();
        server.awaitDelivered("f");
    }
}
