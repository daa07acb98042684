package io.headrace.app.oracle;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.headrace.app.oracle.Table.Column;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** One seed's source, workload and copies. */
final class Trial implements AutoCloseable {
    private static final int SHOWN_LOG_LINES = 12;

    final int seed;
    private final Set<Kind> kinds;
    private final DbServer server;
    private final Db source;
    private final Session session;
    private final Stages stages;
    private final List<Copy> copies = new ArrayList<>();
    private final List<Runnable> cleanUps = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private Workload workload;

    private record Copy(String flow, Db db, Stages stages) {}

    Trial(int seed, Set<Kind> kinds) throws SQLException {
        this.seed = seed;
        this.kinds = kinds;
        List<DbServer> servers = DbServer.all().toList();
        server = servers.get(Math.floorMod(seed, servers.size()));
        source = createDatabase(server);
        session = new Session(server, source, new Dice(seed, "quoting").oneIn(2));
        stages = Stages.draw(seed, kinds);
    }

    void createTables(Tally tally) {
        attempt(() -> workload = new Workload(new Scene(session, seed, kinds, stages.mapsKey()), tally));
    }

    void createCopies(Path folder) {
        Dice dice = new Dice(seed, "copies");
        List<String> targets =
                List.of("POSTGRESQL", dice.pick(DbServer.withBinlog().toList()).name(), "SQLITE");
        // Every source on a server reads its whole binary log, so few copies write to that log.
        boolean isLogged = dice.oneIn(5);
        targets.forEach(target -> createCopy(target, Stages.NONE, isLogged, folder));
        if (stages != Stages.NONE) {
            createCopy(dice.pick(targets), stages, isLogged, folder);
        }
    }

    private void createCopy(String target, Stages between, boolean isLogged, Path folder) {
        String flow = (id() + "_" + target + (between == Stages.NONE ? "" : "_" + between)).toLowerCase(Locale.ROOT);
        Db db = target.equals("SQLITE")
                ? Db.sqlite(folder.resolve(flow + ".db"))
                : createDatabase(DbServer.valueOf(target));
        copies.add(new Copy(
                flow,
                db.isMySql() && !isLogged ? new Db(db.url() + "?sessionVariables=sql_log_bin=0", db.user()) : db,
                between));
    }

    private Db createDatabase(DbServer on) {
        Db db = on.create();
        cleanUps.add(() -> on.admin().run("DROP DATABASE " + db.name() + (db.isPostgres() ? " WITH (FORCE)" : "")));
        return db;
    }

    private String id() {
        return "seed" + seed;
    }

    String sourceYaml() {
        return "  %s: {type: %s, %s, tables: \"*\"}\n"
                .formatted(
                        id(),
                        source.isPostgres() ? "postgres-cdc, slot: " + source.name() : "mysql-cdc",
                        source.yaml());
    }

    String flowsYaml() {
        return copies.stream()
                .map(copy -> "  %s: {from: %s, stages: [%s], targets: [{type: jdbc, %s, drift: true}]}\n"
                        .formatted(
                                copy.flow(), id(), copy.stages().yaml, copy.db().yaml()))
                .collect(joining());
    }

    void step(int number) {
        attempt(() -> workload.step(number));
    }

    void note(String text) {
        session.note(text);
    }

    /** Writes a row whose arrival {@link #hasCaughtUp} looks for. */
    void markProgress() {
        attempt(() -> session.run("INSERT INTO " + Table.PROGRESS + " VALUES (1, 'a', 'eu')"));
    }

    /** It asks only the MariaDB or MySQL copy, where a connection costs least. */
    boolean hasCaughtUp() {
        Db copy = copies.stream().map(Copy::db).filter(Db::isMySql).findFirst().orElseThrow();
        return hasFailed()
                || (!copy.rows("SHOW TABLES LIKE '" + Table.PROGRESS + "'").isEmpty()
                        && !copy.rows("SELECT 1 FROM " + Table.PROGRESS).isEmpty());
    }

    /** A seed whose workload has broken takes no more steps, and leaves the rest of its batch running. */
    private void attempt(Runnable action) {
        try {
            if (!hasFailed()) {
                action.run();
            }
        } catch (RuntimeException e) {
            problems.add("The workload broke: " + e
                    + (e.getCause() == null ? " at " + e.getStackTrace()[0] : ", from " + e.getCause()));
        }
    }

    void compare() throws SQLException {
        try (TableReader original = new TableReader(source, "public")) {
            Map<Table, List<Map<String, String>>> tables = new LinkedHashMap<>();
            for (Table table : session.tables()) {
                tables.put(table, original.rows(table.name(), copiedColumns(table)));
            }
            for (Copy copy : copies) {
                try (TableReader reader = new TableReader(copy.db(), source.isPostgres() ? "public" : source.name())) {
                    tables.forEach((table, rows) -> compare(table, copy.stages(), rows, reader)
                            .ifPresent(difference ->
                                    problems.add(copy.flow() + ", table " + table.name() + ": " + difference)));
                }
            }
        }
    }

    private Optional<String> compare(Table table, Stages between, List<Map<String, String>> rows, TableReader copy) {
        List<Map<String, String>> expected = between.apply(rows);
        try {
            return Difference.between(expected, copy.rows(table.name(), copiedColumns(table)));
        } catch (SQLException e) {
            boolean mayBeAbsent = expected.isEmpty() && (between.mapsKey() || !kinds.contains(Kind.EMPTY_TABLE));
            return mayBeAbsent
                    ? Optional.empty()
                    : Optional.of("expected " + expected.size() + " rows, but "
                            + e.getMessage().lines().findFirst().orElse(""));
        }
    }

    private List<Column> copiedColumns(Table table) {
        return source.isPostgres() ? table.writable() : table.columns();
    }

    boolean hasFailed() {
        return !problems.isEmpty();
    }

    /** Writes the seed's SQL and log lines to files in the folder, and describes the failure. */
    String report(List<String> log, Path folder) throws IOException {
        Pattern mention = Pattern.compile("(?<![a-z])" + id() + "(?!\\d)|^---");
        List<String> lines = log.stream().filter(mention.asPredicate()).toList();
        Path script = Files.writeString(folder.resolve(id() + ".sql"), session.script());
        Path logFile = Files.write(folder.resolve(id() + ".log"), lines);
        return "Seed %d, from %s, failed.\n  %s\n  SQL: %s\n  Log: %s, which ends:\n    %s"
                .formatted(
                        seed,
                        server,
                        String.join("\n  ", problems),
                        script,
                        logFile,
                        String.join(
                                "\n    ", lines.subList(Math.max(0, lines.size() - SHOWN_LOG_LINES), lines.size())));
    }

    @Override
    public void close() throws SQLException {
        session.close();
        if (source.isPostgres()) {
            // A slot stays active until its sender notices that the client has gone.
            await().pollDelay(Duration.ZERO)
                    .atMost(Duration.ofMinutes(1))
                    .ignoreException(IllegalStateException.class)
                    .untilAsserted(
                            () -> source.run(
                                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
        }
        cleanUps.forEach(Runnable::run);
    }
}
