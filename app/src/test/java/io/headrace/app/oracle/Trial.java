package io.headrace.app.oracle;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.headrace.app.oracle.Table.Column;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.rig.Lake;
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

    /** A flow. {@code isWatched} marks one whose copy is cheap to read again and again. */
    private record Copy(String flow, String target, Stages stages, boolean isWatched, Opener reader) {}

    @FunctionalInterface
    private interface Opener {
        CopyReader open() throws SQLException;
    }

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

    void createCopies(Path folder, Map<String, Lake> lakes) {
        Dice dice = new Dice(seed, "copies");
        if (!lakes.isEmpty()) {
            lakes.forEach((name, lake) -> createCopy(name, lake, Stages.NONE));
            if (stages != Stages.NONE) {
                String name = dice.pick(List.copyOf(lakes.keySet()));
                createCopy(name, lakes.get(name), stages);
            }
            return;
        }
        List<String> targets =
                List.of("POSTGRESQL", dice.pick(DbServer.withBinlog().toList()).name(), "SQLITE");
        // Every source on a server reads its whole binary log, so few copies write to that log.
        boolean isLogged = dice.oneIn(5);
        targets.forEach(target -> createCopy(target, Stages.NONE, isLogged, folder));
        if (stages != Stages.NONE) {
            createCopy(dice.pick(targets), stages, isLogged, folder);
        }
    }

    /** SeaweedFS allows neither capitals nor spaces in the name of a table. */
    private void createCopy(String name, Lake lake, Stages between) {
        String flow = flowId(name, between);
        copies.add(new Copy(
                flow,
                lake.keys() + ", schema: " + flow
                        + ", commitInterval: 300ms, table: \"${str:replace(str:toLower(record:attribute('jdbc.tables')), ' ', '_')}\"",
                between,
                between == Stages.NONE,
                () -> CopyReader.of(lake, flow)));
    }

    private String flowId(String target, Stages between) {
        return (id() + "_" + target + (between == Stages.NONE ? "" : "_" + between)).toLowerCase(Locale.ROOT);
    }

    private void createCopy(String target, Stages between, boolean isLogged, Path folder) {
        String flow = flowId(target, between);
        Db db = target.equals("SQLITE")
                ? Db.sqlite(folder.resolve(flow + ".db"))
                : createDatabase(DbServer.valueOf(target));
        Db written = db.isMySql() && !isLogged ? new Db(db.url() + "?sessionVariables=sql_log_bin=0", db.user()) : db;
        copies.add(new Copy(
                flow,
                "type: jdbc, " + written.yaml() + ", drift: true",
                between,
                db.isMySql() && between == Stages.NONE,
                () -> new TableReader(db, source.isPostgres() ? "public" : source.name())));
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
                .map(copy -> "  %s: {from: %s, stages: [%s], targets: [{%s}]}\n"
                        .formatted(copy.flow(), id(), copy.stages().yaml, copy.target()))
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

    boolean hasCaughtUp() {
        for (Copy copy : copies.stream().filter(Copy::isWatched).toList()) {
            try (CopyReader reader = copy.reader().open()) {
                if (reader.rows(
                                Table.PROGRESS,
                                List.of(new Column("id", ColumnType.INT, false, false, false, List.of())))
                        .isEmpty()) {
                    return hasFailed();
                }
            } catch (SQLException notYetCreated) {
                return hasFailed();
            }
        }
        return true;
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
                try (CopyReader reader = copy.reader().open()) {
                    tables.forEach((table, rows) -> compare(table, copy.stages(), rows, reader)
                            .ifPresent(difference ->
                                    problems.add(copy.flow() + ", table " + table.name() + ": " + difference)));
                }
            }
        }
    }

    private Optional<String> compare(Table table, Stages between, List<Map<String, String>> rows, CopyReader copy) {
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
