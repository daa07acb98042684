package io.headrace.plugins.debezium;

import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A table {@code t} in a database of its own, on PostgreSQL, MySQL or MariaDB. */
public final class TableOrigin extends Origin {
    public final Db db;

    private final DbServer server;

    public TableOrigin(DbServer server) throws IOException {
        this.server = server;
        synchronized (TableOrigin.class) {
            this.db = server.create();
            relay = new Relay(server.port());
        }
        db.run("CREATE TABLE t (n int PRIMARY KEY)");
    }

    /** MySQL if this machine has it, and otherwise MariaDB. */
    public static DbServer binlogServer() {
        return DbServer.withBinlog().reduce((first, last) -> last).orElseThrow();
    }

    /** The pattern for all of its database's tables. */
    public String tables() {
        return "tables: ['" + (db.isPostgres() ? "public" : db.name()) + ".*']";
    }

    @Override
    public String keys() {
        return "type: debezium, connector: %s, host: 127.0.0.1, port: %d, database: %s, user: %s, quietFor: 1s, %s%s"
                .formatted(
                        server.name().toLowerCase(Locale.ROOT),
                        relay.port(),
                        db.name(),
                        db.user(),
                        tables(),
                        db.isPostgres() ? ", properties: {slot.name: " + name + "}" : "");
    }

    @Override
    public boolean isExact() {
        return true;
    }

    @Override
    public boolean takesAnyText() {
        return false;
    }

    @Override
    public void send(List<String> bodies) {
        db.run(numbers(bodies).stream()
                .map(n -> "(" + n + ")")
                .collect(Collectors.joining(",", "INSERT INTO t VALUES ", "")));
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of("jdbc.tables", "t", "jdbc.database", db.name(), "jdbc.primaryKeySpecification", "\\{\"n\":.*");
    }

    @Override
    public Map<String, String> mistakes() {
        int nowhere = Relay.freePort();
        // The suite asks for the mistakes more than once.
        if (db.isPostgres()) {
            db.run("DROP ROLE IF EXISTS " + name, "CREATE ROLE " + name + " LOGIN");
        } else {
            db.run("CREATE USER IF NOT EXISTS " + name + "@localhost", "GRANT SELECT ON t TO " + name + "@localhost");
        }
        String user = "user: " + db.user();
        return Map.of(
                keys().replace(user, "user: nobody, password: " + WRONG_SECRET), "Check user and password",
                keys().replace(user, "user: " + name), "REPLICATION",
                keys().replace(tables(), "tables: [no.such]"), "no table that this user can see matches",
                keys().replace("port: " + relay.port(), "port: " + nowhere), "127.0.0.1:" + nowhere);
    }
}
