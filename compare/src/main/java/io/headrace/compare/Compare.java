package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.config.ByteSize;
import io.headrace.ingest.Transport;
import io.headrace.kit.IoErrors;
import io.headrace.kit.config.Durations;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code bin/compare}. */
@Command(
        name = "compare",
        description =
                "Measures Headrace beside Redis, Kafka and Kafka Streams at equal durability, and beside PostgreSQL's own replication.",
        footer = {
            "%nHEADRACE_POSTGRES_BIN chooses PostgreSQL's bin folder.",
            "HEADRACE_MYSQLD names MySQL's mysqld. Without it, MariaDB is measured."
        },
        showDefaultValues = true,
        sortOptions = false)
public final class Compare implements Callable<Integer> {
    private enum TrialGroup {
        START,
        BATCHES,
        SINGLES,
        LOAD,
        ONE,
        FLOW,
        SHIP,
        CLUSTER,
        CONSOLE,
        FLOWS,
        WARM_UP,
        ROLL,
        LOGS,
        REPLICA,
        REPLICA_OTHERS,
        JOURNAL,
        STATE,
        PROTOCOL,
        LAKE;

        /** Picocli accepts this spelling too. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Compare.class);
    private static final Set<TrialGroup> WITH_REDIS =
            Set.of(TrialGroup.START, TrialGroup.BATCHES, TrialGroup.SINGLES, TrialGroup.LOAD, TrialGroup.ONE);

    @Option(names = "--out", paramLabel = "DIR", description = "Where the table, JSON and charts go.")
    private Path out = Path.of("comparison");

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "Where the servers keep their data meanwhile, on the disk to be measured.")
    private Path folder = Path.of(".");

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "PART",
            description =
                    "Of start, batches, singles, load, one, flow, ship, cluster, console, flows, warm-up, roll, replica, replica-others, journal, logs, state, protocol and lake. The last six run only when they are named.",
            showDefaultValue = CommandLine.Help.Visibility.NEVER)
    private Set<TrialGroup> parts = EnumSet.complementOf(EnumSet.of(
            TrialGroup.REPLICA_OTHERS,
            TrialGroup.JOURNAL,
            TrialGroup.LOGS,
            TrialGroup.STATE,
            TrialGroup.PROTOCOL,
            TrialGroup.LAKE));

    @Option(
            names = "--without",
            split = ",",
            paramLabel = "WORD",
            description =
                    "Leaves out the contenders whose names have one of these, such as Kafka,default,Limit or SQLite. Redis sets the offered loads, and stays, as do the contenders of replica.",
            showDefaultValue = CommandLine.Help.Visibility.NEVER)
    private List<String> without = List.of();

    @Option(names = "--warm-ups", paramLabel = "N", description = "Rounds that are not counted.")
    private int warmUps = 4;

    @Option(names = "--rounds", paramLabel = "N", description = "Rounds that are counted.")
    private int rounds = 5;

    @Option(names = "--duration", paramLabel = "TIME", defaultValue = "2s", description = "Longest that a round lasts.")
    private Duration duration = Duration.ZERO;

    @Option(names = "--max-bytes", paramLabel = "SIZE", description = "Most record bytes that a round sends.")
    private ByteSize maxBytes = ByteSize.parse("192MiB");

    @Option(
            names = "--replica-rows",
            paramLabel = "N",
            description =
                    "Accounts in the replicated database: 100000 for each step of pgbench's scale. The backlog has a tenth as many transactions.")
    private int replicaRows = 1_000_000;

    @Option(names = "--idle-flows", paramLabel = "N", description = "How many idle flows the part flows watches.")
    private int idleFlows = 1000;

    @Option(
            names = "--keys",
            paramLabel = "N",
            description =
                    "Idempotency keys that the part roll stores first, and the records in a backlog of the parts state and lake.")
    private int keys = 1_000_000;

    @Option(
            names = "--state",
            split = ",",
            paramLabel = "TRIAL",
            description = "What the part state measures, of dedupe, count, join, keys and stores.",
            showDefaultValue = CommandLine.Help.Visibility.NEVER)
    private Set<StateTrials.StateKind> stateTrials = EnumSet.allOf(StateTrials.StateKind.class);

    @Option(
            names = "--lake",
            split = ",",
            paramLabel = "TRIAL",
            description = "What the part lake measures, of append, backlog, keys and read.",
            showDefaultValue = CommandLine.Help.Visibility.NEVER)
    private Set<LakeTrials.LakeKind> lakeTrials = EnumSet.allOf(LakeTrials.LakeKind.class);

    @Option(
            names = "--journal",
            split = ",",
            paramLabel = "TRIAL",
            description =
                    "What the part journal measures, of logs, requests, ingest, replay, rare-stream and errors. Their sizes follow --max-bytes.",
            showDefaultValue = CommandLine.Help.Visibility.NEVER)
    private Set<JournalTrials.Kind> journalTrials = EnumSet.allOf(JournalTrials.Kind.class);

    @Option(
            names = "--log",
            paramLabel = "FILE",
            description =
                    "A web log in UTF-8, which the part journal stores once and the part logs repeats up to --max-bytes. Repeat the option for more files.",
            showDefaultValue = CommandLine.Help.Visibility.NEVER)
    private List<Path> logs = List.of();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    @SuppressWarnings("UnusedVariable") // Picocli acts on it.
    private boolean help;

    @Spec
    private CommandSpec spec;

    private Compare() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Compare())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, Durations::parse)
                .registerConverter(ByteSize.class, ByteSize::parse)
                .setExecutionExceptionHandler((failure, command, unused) -> {
                    if (!(failure instanceof IOException)) {
                        throw failure;
                    }
                    System.err.println("compare: " + IoErrors.describe(failure));
                    return 1;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (rounds < 1 || warmUps < 0) {
            throw new ParameterException(
                    spec.commandLine(), "Give at least 1 to --rounds, and at least 0 to --warm-ups.");
        }
        if (replicaRows < 1) {
            throw new ParameterException(spec.commandLine(), "Give at least 1 to --replica-rows.");
        }
        requireLogs();
        requireServers();
        Files.createDirectories(out);
        Results results = measure(new ComparisonPlan(warmUps, rounds, duration, maxBytes.bytes()));
        ResultTables tables = new ResultTables(results);
        Map<String, String> files = new Charts(results).all();
        files.putAll(Map.of("results.md", tables.markdown(), "results.json", tables.json()));
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(out.resolve(file.getKey()), file.getValue());
        }
        System.out.writeBytes(tables.markdown().getBytes(UTF_8));
        if (!results.isSound()) {
            throw new IOException("What was read back is not what was acknowledged.");
        }
        return 0;
    }

    /** Refuses a missing log before anything is measured. A run without {@code --journal} skips the trial instead. */
    private void requireLogs() {
        for (Path log : logs) {
            if (!Files.isRegularFile(log)) {
                throw new ParameterException(spec.commandLine(), log + " is not a file. Give a web log to --log.");
            }
        }
        if (parts.contains(TrialGroup.JOURNAL) && journalTrials.contains(JournalTrials.Kind.LOGS) && logs.isEmpty()) {
            if (spec.commandLine().getParseResult().hasMatchedOption("--journal")) {
                throw new ParameterException(spec.commandLine(), "The trial logs needs a web log. Give one to --log.");
            }
            LOG.warn("The trial logs is skipped. Give a web log to --log.");
            journalTrials.remove(JournalTrials.Kind.LOGS);
        }
    }

    /** Refuses a part that lacks its server before anything is measured. A run without {@code --only} skips replica instead. */
    private void requireServers() throws IOException {
        if (parts.stream().anyMatch(WITH_REDIS::contains)) {
            InstalledPrograms.require("redis-server", "redis-server");
        }
        if (parts.contains(TrialGroup.REPLICA)) {
            try {
                InstalledPrograms.postgresFolder();
            } catch (IOException missing) {
                if (spec.commandLine().getParseResult().hasMatchedOption("--only")) {
                    throw missing;
                }
                LOG.warn("The part replica is skipped. {}", missing.getMessage());
                parts.remove(TrialGroup.REPLICA);
            }
        }
        if (parts.contains(TrialGroup.LOGS)) {
            LogsTrial.require(logs, this::isWanted);
        }
        if (parts.contains(TrialGroup.LAKE)) {
            LakeReader.python();
        }
        if (measuresSqlite()) {
            InstalledPrograms.postgresFolder();
        }
        if (measuresMysql()) {
            InstalledPrograms.mysql();
        }
    }

    private boolean measuresSqlite() {
        return parts.contains(TrialGroup.REPLICA_OTHERS) && isWanted(ReplicaRoutes.TO_SQLITE);
    }

    private boolean measuresMysql() {
        return parts.contains(TrialGroup.REPLICA_OTHERS) && isWanted(ReplicaRoutes.mysqlName());
    }

    private boolean isWanted(String contender) {
        return contender.equals(Contenders.REDIS) || without.stream().noneMatch(contender::contains);
    }

    private Results measure(ComparisonPlan plan) throws IOException, InterruptedException {
        Results results = new Results();
        Path data = Files.createTempDirectory(folder.toAbsolutePath(), "headrace-compare");
        ReplicaRoutes routes = new ReplicaRoutes(data, plan, new Pgbench(replicaRows), results);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            CloseHelper.quietClose(routes);
            ProcessHandle.current()
                    .children()
                    .filter(ProcessHandle::destroyForcibly)
                    .forEach(child -> child.onExit().join());
            IoUtil.delete(data.toFile(), true);
        }));
        EventLoop loop = Transport.newLoops("compare", 1).next();
        try (Contenders contenders = new Contenders(data)) {
            Trials trials = new Trials(contenders, loop, plan, results, this::isWanted);
            if (parts.contains(TrialGroup.START)) {
                StartTrial.run(data, plan, results);
            }
            if (parts.contains(TrialGroup.BATCHES)) {
                trials.batches();
            }
            if (parts.contains(TrialGroup.SINGLES) || parts.contains(TrialGroup.LOAD)) {
                trials.singles();
            }
            if (parts.contains(TrialGroup.LOAD)) {
                trials.underLoad();
            }
            if (parts.contains(TrialGroup.ONE)) {
                trials.oneConnection();
            }
            if (parts.contains(TrialGroup.CONSOLE)) {
                trials.console();
            }
            if (parts.contains(TrialGroup.SHIP)) {
                trials.ship();
            }
            if (parts.contains(TrialGroup.CLUSTER)) {
                trials.cluster();
            }
            if (parts.contains(TrialGroup.FLOW)) {
                trials.flow();
            }
        }
        Rounds turns = new Rounds(loop, plan, results);
        if (parts.contains(TrialGroup.FLOWS)) {
            new ManyFlowsTrial(data, turns, plan, results).run(idleFlows);
        }
        PauseTrials pauses = new PauseTrials(data, loop, turns, plan, results);
        if (parts.contains(TrialGroup.WARM_UP)) {
            pauses.warmUp();
        }
        if (parts.contains(TrialGroup.ROLL)) {
            pauses.roll(keys);
        }
        if (parts.contains(TrialGroup.LOGS)) {
            new LogsTrial(data, plan, results, this::isWanted).run(logs);
        }
        if (parts.contains(TrialGroup.JOURNAL)) {
            new JournalTrials(data, loop, plan, results, this::isWanted).run(journalTrials, logs);
        }
        if (parts.contains(TrialGroup.STATE)) {
            new StateTrials(data, loop, plan, results, this::isWanted, keys).run(stateTrials);
        }
        if (parts.contains(TrialGroup.PROTOCOL)) {
            new ProtocolTrial(data, plan, results, this::isWanted).run();
        }
        if (parts.contains(TrialGroup.LAKE)) {
            new LakeTrials(data, loop, plan, results, keys, new Pgbench(replicaRows)).run(lakeTrials);
        }
        if (parts.contains(TrialGroup.REPLICA)) {
            routes.postgresToPostgres(InstalledPrograms.postgresFolder());
        }
        if (measuresSqlite()) {
            routes.postgresToSqlite(InstalledPrograms.postgresFolder());
        }
        if (measuresMysql()) {
            routes.mysqlToMysql(InstalledPrograms.mysql());
        }
        return results;
    }
}
