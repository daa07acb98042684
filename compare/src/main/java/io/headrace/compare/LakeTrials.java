package io.headrace.compare;

import io.headrace.bench.ChildServer;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.WireProtocol;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The {@code iceberg} target: appending, applying a backlog, many keys, and reading after many commits. pyiceberg checks each table. */
record LakeTrials(Path folder, EventLoop loop, ComparisonPlan plan, Results results, int records, Pgbench pgbench) {
    /** One of the trials. */
    enum LakeKind {
        APPEND,
        BACKLOG,
        KEYS,
        READ
    }

    static final String CAPTURE = "Headrace, capture alone";
    static final String FRESH = "written at once";
    static final String COMMITTED = "after the commits";
    private static final String CHECKED = "Headrace, Iceberg tables";
    private static final String ORDERS = "columns: {at: timestamptz, price: double}";
    private static final Pattern CAPTURED =
            Pattern.compile("(?m)^headrace_source_records_total\\{source=\"(?:alone|shop)\"\\S* (\\d+)");
    private static final int ROWS_PER_COMMIT = 1000;

    void run(Set<LakeKind> kinds) throws IOException, InterruptedException {
        for (LakeKind kind : kinds) {
            switch (kind) {
                case APPEND -> append();
                case BACKLOG -> backlog();
                case KEYS -> keys();
                case READ -> read();
            }
        }
    }

    /** The flow reads JSON from the journal and commits a table. The bare writer starts with rows or JSON in its heap, and ends with a synced file. */
    private void append() throws IOException, InterruptedException {
        List<LakeOrder> orders =
                LongStream.range(0, records).mapToObj(id -> LakeOrder.of(id, 0)).toList();
        List<String> json = orders.stream().map(LakeOrder::json).toList();
        int rounds = plan.warmUps() + plan.rounds();
        // Merging the rounds' files is no part of appending.
        try (LakeServer server = new LakeServer(folder, loop, ORDERS + ", maintain: false")) {
            for (int round = 0; round < rounds; round++) {
                double seconds = server.deliver("t", json);
                if (round >= plan.warmUps()) {
                    results.add(Measure.LAKE_APPEND, Contenders.HEADRACE, records / seconds);
                }
            }
            results.count(
                    CHECKED,
                    server.reader()
                            .check(
                                    "default.t",
                                    "quantity",
                                    (long) rounds * records,
                                    rounds
                                            * orders.stream()
                                                    .mapToLong(LakeOrder::quantity)
                                                    .sum()));
        }
        Path jars = Path.of(System.getProperty("headrace.launcher")).resolveSibling("../plugins/iceberg/target/lib");
        String classPath;
        try (Stream<Path> files = Files.list(jars)) {
            classPath = files.sorted().map(jar -> jar + ":").collect(Collectors.joining())
                    + System.getProperty("java.class.path");
        }
        try (ServerProcess bare = new ServerProcess(
                folder.resolve("bare"),
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx2g",
                        "-XX:+UseSerialGC",
                        "-cp",
                        classPath,
                        BareParquetWriter.class.getName(),
                        "" + records,
                        "" + rounds))) {
            bare.awaitEnd();
            bare.output()
                    .lines()
                    .filter(line -> line.startsWith("seconds "))
                    .skip(plan.warmUps())
                    .map(line -> line.split(" ", -1))
                    .forEach(seconds -> {
                        results.add(
                                Measure.LAKE_APPEND, BareParquetWriter.NAME, records / Double.parseDouble(seconds[1]));
                        results.add(
                                Measure.LAKE_APPEND,
                                BareParquetWriter.PARSING,
                                records / Double.parseDouble(seconds[2]));
                    });
        }
    }

    /**
     * Both contenders load the tables, and then take the same backlogs by turns. They take the first from a new start. For each later
     * one, they are held with SIGSTOP while it builds up.
     */
    private void backlog() throws IOException {
        try (PostgresHost source = new PostgresHost(InstalledPrograms.postgresFolder(), folder, true)) {
            source.create("shop");
            source.fill("shop", pgbench);
            source.database("shop").run("ALTER DATABASE shop SET wal_sender_timeout = 0");
            String config = "sources: {%s: " + source.sourceConfig("shop") + "}\n";
            try (ChildServer alone = load(config.formatted("alone"));
                    ChildServer lake = load(config.formatted("shop")
                            + "flows: {f: {from: shop, targets: [{type: iceberg, warehouse: lake}]}}")) {
                try {
                    for (int round = 0; round <= plan.warmUps() + plan.rounds(); round++) {
                        source.transact("shop", pgbench);
                        source.checkpoint();
                        catchUp(alone, CAPTURE, round);
                        catchUp(lake, Contenders.HEADRACE, round);
                    }
                    check(source.database("shop"), new LakeReader(lake.folder().resolve("lake")));
                } finally {
                    Stream.of(alone, lake).forEach(child -> child.process().destroyForcibly());
                }
            }
        }
    }

    /** Gives a server that has loaded the tables, and has ended. */
    private ChildServer load(String config) throws IOException {
        ChildServer child = new ChildServer(folder, "256m", config);
        child.process().destroy();
        child.process().onExit().join();
        try (ServerProcess run = new ServerProcess(
                child.folder(), List.of(System.getProperty("headrace.launcher"), "run", "config.yaml", "--once"))) {
            run.awaitEnd();
        }
        return child;
    }

    private void catchUp(ChildServer child, String name, int round) throws IOException {
        long changes = (round + 1) * pgbench.changes();
        long started = System.nanoTime();
        if (round == 0) {
            child.restart();
        } else {
            signal(child, "CONT");
        }
        HeadraceSubject admin = new HeadraceSubject(name, WireProtocol.HTTP, child);
        JournalServer.await("capture its backlog", 50, () -> admin.metric(CAPTURED) >= changes);
        if (!name.equals(CAPTURE)) {
            LakeServer.commitAfter(admin, changes);
            admin.post("/v1/flows/f/resume");
        }
        if (round == 0 || round > plan.warmUps()) {
            results.add(
                    round == 0 ? Measure.LAKE_FIRST_BACKLOG : Measure.LAKE_BACKLOG,
                    name,
                    pgbench.transactions() * 1e9 / (System.nanoTime() - started));
        }
        signal(child, "STOP");
    }

    private static void signal(ChildServer child, String signal) throws IOException {
        new ProcessBuilder("sh", "-c", "kill -" + signal + " " + child.process().pid())
                .start()
                .onExit()
                .join();
    }

    private void check(SqlDatabase source, LakeReader lake) throws IOException {
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            for (Map.Entry<String, String> column : Map.of(
                            "accounts", "abalance", "branches", "bbalance", "tellers", "tbalance", "history", "delta")
                    .entrySet()) {
                String table = "public.pgbench_" + column.getKey();
                try (ResultSet totals =
                        statement.executeQuery("SELECT count(*), sum(" + column.getValue() + ") FROM " + table)) {
                    totals.next();
                    results.count(CHECKED, lake.check(table, column.getValue(), totals.getLong(1), totals.getLong(2)));
                }
            }
        } catch (SQLException e) {
            throw source.failure(e);
        }
    }

    /** Replaces a tenth of {@code records} rows at random, in a table with that many keys and then with ten times as many. */
    private void keys() throws IOException, InterruptedException {
        Random random = new Random(1);
        BitSet replaced = new BitSet();
        try (LakeServer server = new LakeServer(folder, loop, "keys: [id]")) {
            for (int tenth = 1; tenth <= 10; tenth++) {
                server.deliver(
                        "t",
                        IntStream.range((tenth - 1) * records, tenth * records)
                                .mapToObj(id -> "{\"id\":" + id + ",\"n\":0}")
                                .toList());
                for (int round = 0; (tenth == 1 || tenth == 10) && round < plan.rounds(); round++) {
                    List<String> changes = random.ints(records / 10, 0, tenth * records)
                            .peek(replaced::set)
                            .mapToObj(id -> "{\"id\":" + id + ",\"n\":1}")
                            .toList();
                    results.add(
                            Measure.LAKE_KEYS,
                            tenth == 1 ? StateTrials.FEW_KEYS : StateTrials.MANY_KEYS,
                            changes.size() / server.deliver("t", changes));
                }
            }
            results.add(Measure.LAKE_RESIDENT, StateTrials.MANY_KEYS, server.residentMebibytes());
            results.count(CHECKED, server.reader().check("default.t", "n", 10L * records, replaced.cardinality()));
        }
    }

    /**
     * In each commit, four rows in five are new, and the others replace earlier ones. The commits come about forty times as often as by
     * default, so snapshots expire that much sooner, and the table has about as many as usual.
     */
    private void read() throws IOException, InterruptedException {
        Random random = new Random(2);
        List<LakeOrder> rows = new ArrayList<>();
        try (LakeServer server = new LakeServer(
                folder,
                loop,
                ORDERS
                        + ", keys: [id], commitInterval: 1ms, tableProperties: {history.expire.max-snapshot-age-ms: '90000'}")) {
            for (int commit = 0; commit < Math.max(1, records / ROWS_PER_COMMIT); commit++) {
                List<String> changes = new ArrayList<>();
                for (int i = 0; i < ROWS_PER_COMMIT; i++) {
                    int id = i % 5 == 4 ? random.nextInt(rows.size()) : rows.size();
                    LakeOrder order = LakeOrder.of(id, commit);
                    if (id < rows.size()) {
                        rows.set(id, order);
                    } else {
                        rows.add(order);
                    }
                    changes.add(order.json());
                }
                server.commit("t", changes);
            }
            server.deliver("fresh", rows.stream().map(LakeOrder::json).toList());
            results.count(
                    CHECKED,
                    server.reader()
                            .check(
                                    "default.t",
                                    "quantity",
                                    rows.size(),
                                    rows.stream().mapToLong(LakeOrder::quantity).sum()));
            List<Long> nanos = server.reader().timeReads(plan.warmUps() + plan.rounds(), "default.t", "default.fresh");
            for (int i = 4 * plan.warmUps(); i < nanos.size(); i++) {
                results.add(
                        i % 4 < 2 ? Measure.LAKE_READ : Measure.LAKE_READ_POLARS,
                        i % 2 == 0 ? COMMITTED : FRESH,
                        nanos.get(i) / 1e6);
            }
        }
    }
}
