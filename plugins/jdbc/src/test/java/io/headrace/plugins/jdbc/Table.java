package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.Destination;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A table {@code t} in a database of its own. */
public final class Table {
    private Table() {}

    private static String keysOf(Db db, DbServer server, Relay relay) {
        return db.yaml().replace("127.0.0.1:" + server.port(), relay.address());
    }

    private static Map<String, String> wrongLogin(Db db, String keys) {
        return Map.of(keys.replace("user: " + db.user(), "user: nobody, password: " + Subject.WRONG_SECRET), "nobody");
    }

    /** What a source reads, by a query or from the log. */
    public static final class Read extends Origin {
        private final DbServer server;
        private final Db db;
        private final String type;

        public Read(DbServer server, String type) throws IOException {
            this.server = server;
            this.type = type;
            this.db = server.create().run("CREATE TABLE t (n int PRIMARY KEY)");
            this.relay = new Relay(server.port());
        }

        @Override
        public String keys() {
            return "type: " + type + ", " + keysOf(db, server, relay)
                    + switch (type) {
                        case "jdbc-query" ->
                            ", interval: 200ms, offsetColumn: n, initialOffset: 0, query: 'SELECT n FROM t WHERE n > ${OFFSET} ORDER BY n'";
                        case "jdbc-tables" -> ", interval: 200ms, tables: [public.t]";
                        case "postgres-cdc" -> ", tables: [public.t], slot: " + name;
                        default -> ", tables: [" + db.name() + ".t]";
                    };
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
        public Map<String, String> mistakes() {
            return wrongLogin(db, keys());
        }

        @Override
        public void send(List<String> bodies) {
            db.run(numbers(bodies).stream()
                    .map(n -> "(" + n + ")")
                    .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
        }

        @Override
        public Map<String, String> attributes() {
            return Map.of("jdbc.tables", "t", "jdbc.vendor", "(?i)postgresql|mariadb|mysql");
        }
    }

    /** What the {@code jdbc} target writes to. */
    public static final class Written extends Destination {
        private final Db db = DbServer.POSTGRESQL
                .create()
                .run("CREATE TABLE t (n int, place serial)", "CREATE SCHEMA blå", "CREATE TABLE blå.t () INHERITS (t)");

        public Written() throws IOException {
            relay = new Relay(DbServer.POSTGRESQL.port());
        }

        @Override
        public String keys() {
            return "type: jdbc, table: t, onError: keep, " + keysOf(db, DbServer.POSTGRESQL, relay);
        }

        @Override
        public boolean isExact() {
            return true;
        }

        @Override
        public Map<String, String> mistakes() {
            return wrongLogin(db, keys());
        }

        @Override
        public List<String> values() {
            return db.rows("SELECT json_build_object('n', n) FROM t ORDER BY place");
        }

        @Override
        public String colourKeys() {
            return ", schema: \"${record:attribute('colour.of-it')}\"";
        }

        @Override
        public void assertColoured() {
            assertThat(db.rows("SELECT n FROM blå.t")).containsExactly("1");
        }

        @Override
        public Map.Entry<String, String> poison() {
            return Map.entry("sdc.operation.type", "99");
        }
    }
}
