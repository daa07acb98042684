package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headrace.testkit.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that the comparison works, against the real peers. Its speeds are not judged here. */
class CompareIT {
    /** The accounts, ten tellers, a branch and the marker. */
    private static final int LOADED_ROWS = 1000 + 10 + 1 + 1;

    /** Each transaction of the backlog adds a row of history. */
    private static final int FINAL_ROWS = LOADED_ROWS + 100;

    /** Two full requests and a short one. */
    private static final int LOG_LINES = 1100;

    @Test
    void measuresEveryContenderLosesNothingAndCleansUp(@TempDir Path folder) throws Exception {
        needRequest();
        Needs.program("redis-server");
        JsonNode results = compare(
                folder,
                "--only=start,batches,singles,load,one,flow,ship,console,flows,warm-up,roll",
                "--idle-flows=3",
                "--keys=1000",
                "--duration=100ms",
                "--max-bytes=1MiB",
                "--without=os,default");

        assertThat(results.get("targets"))
                .hasSize(Stream.of(Measure.values())
                        .filter(each -> each != Measure.REPLICA_LOAD && each != Measure.REPLICA_BACKLOG)
                        .filter(each -> each != Measure.CLUSTER
                                && each != Measure.LOGS
                                && !isOfJournal(each)
                                && !each.name().startsWith("STATE_")
                                && !each.name().startsWith("LAKE_")
                                && !each.name().startsWith("PROTOCOL_"))
                        .flatMap(each -> each.targets.stream())
                        .filter(goal -> !Contenders.KAFKA_DEFAULT.equals(goal.peer()))
                        .toList()
                        .size());
        assertThat(results.get("losses"))
                .hasSize(10)
                .allSatisfy(each -> assertThat(each.get("checked").asLong()).isPositive());
        for (String chart : List.of("throughput", "percentiles", "load")) {
            assertThat(DocumentBuilderFactory.newInstance()
                            .newDocumentBuilder()
                            .parse(folder.resolve("comparison/" + chart + ".svg")
                                    .toFile())
                            .getDocumentElement()
                            .getTextContent())
                    .contains("Redis");
        }
    }

    /** Kafka Streams is left out, since it needs a new broker for each job. */
    @Test
    void measuresTheStatefulStagesAndTheStores(@TempDir Path folder) throws Exception {
        JsonNode results = compare(folder, "--only=state", "--keys=2000", "--without=Kafka");
        assertThat(results.get("targets")).hasSize(1);
        assertThat(results.get("losses"))
                .singleElement()
                .satisfies(each -> assertThat(each.get("checked").asLong()).isGreaterThan(10_000));
    }

    @Test
    void measuresTheIcebergTarget(@TempDir Path folder) throws Exception {
        needRequest();
        needPostgres();
        Needs.program("pyiceberg");
        JsonNode results = compare(folder, "--only=lake", "--keys=2000", "--replica-rows=1000");
        assertThat(results.get("targets")).hasSize(5);
        assertThat(results.get("losses"))
                .singleElement()
                .satisfies(each -> assertThat(each.get("checked").asLong()).isGreaterThan(20_000));
    }

    @Test
    void runsKafkasToolsAgainstTheListener(@TempDir Path folder) throws Exception {
        needRequest();
        JsonNode results = compare(folder, "--only=protocol", "--max-bytes=50000", "--without=Kafka");
        assertThat(results.get("losses"))
                .singleElement()
                .satisfies(each -> assertThat(each.get("checked").asLong()).isGreaterThanOrEqualTo(200));
    }

    @Test
    void measuresTheJournalBeforeAndAfterRewriting(@TempDir Path folder, @TempDir Path input) throws Exception {
        needRequest();
        Path log = Files.write(
                input.resolve("access.log"),
                IntStream.range(0, LOG_LINES)
                        .mapToObj(i -> "192.0.2.%d - - \"GET /café/%d HTTP/1.1\" 200".formatted(i % 250, i))
                        .toList());
        JsonNode results = compare(folder, "--only=journal", "--log=" + log, "--duration=100ms", "--max-bytes=2MiB");

        assertThat(results.get("targets"))
                .hasSize(Stream.of(Measure.values())
                        .filter(CompareIT::isOfJournal)
                        .mapToInt(each -> each.targets.size())
                        .sum());
        assertThat(results.get("losses"))
                .allSatisfy(each -> assertThat(each.get("checked").asLong()).isPositive());
        for (String measure : List.of("journal_logs", "journal_requests", "journal_errors")) {
            JsonNode sizes = results.at("/measures/" + measure + "/contenders");
            assertThat(sizes.at("/" + Contenders.HEADRACE + "/median").asDouble())
                    .isPositive()
                    .isLessThan(
                            sizes.at("/" + JournalServer.AS_WRITTEN + "/median").asDouble());
        }
    }

    @Test
    void refusesToMeasureLogsWithoutALog(@TempDir Path folder) throws Exception {
        assertThat(output(command(folder, "--only=journal", "--journal=logs"), 2))
                .contains("Give one to --log.");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void replicatesPostgresBesideItsOwnTools(@TempDir Path folder) throws Exception {
        needRequest();
        needPostgres();
        JsonNode results = compare(folder, "--only=replica", "--replica-rows=1000");

        assertThat(results.get("targets").findValuesAsText("over"))
                .containsExactly(NativeReplicator.DUMP, NativeReplicator.SUBSCRIPTION);
        assertThat(results.get("losses").findValuesAsText("checked"))
                .containsExactly("" + (LOADED_ROWS + FINAL_ROWS), "" + LOADED_ROWS, "" + FINAL_ROWS);
    }

    @Test
    void replicatesIntoSqliteAndBetweenMySqlServers(@TempDir Path folder) throws Exception {
        needRequest();
        needPostgres();
        if (System.getenv("HEADRACE_MYSQLD") == null) {
            Needs.programs("mariadbd", "mariadb-install-db");
        }
        JsonNode results = compare(folder, "--only=replica-others", "--replica-rows=1000");

        for (String contender : List.of(ReplicaRoutes.TO_SQLITE, ReplicaRoutes.mysqlName())) {
            assertThat(results.at("/losses/" + contender + "/checked").asInt()).isEqualTo(LOADED_ROWS + FINAL_ROWS);
            assertThat(results.get("measures"))
                    .hasSize(2)
                    .allSatisfy(each -> assertThat(each.at("/contenders/" + contender + "/median")
                                    .asDouble())
                            .isPositive());
        }
    }

    @Test
    void refusesToReplicateWithoutPostgres(@TempDir Path folder) throws Exception {
        ProcessBuilder builder = command(folder, "--only=replica");
        builder.environment().put("HEADRACE_POSTGRES_BIN", folder.toString());

        assertThat(output(builder, 1)).contains("Set it to PostgreSQL's bin folder.");
        assertThat(folder).isEmptyDirectory();
    }

    /** syslog-ng cannot be installed beside rsyslog, which other tests need, so it takes part only where it is unpacked. */
    @Test
    void measuresParsingAnAccessLog(@TempDir Path folder, @TempDir Path input) throws Exception {
        needRequest();
        Path log = Files.writeString(
                input.resolve("access.log"),
                "192.0.2.7 - ada [25/Dec/2026:09:30:00 -0500] \"GET /café HTTP/1.1\" 200 - \"-\" \"curl/8 (x)\"\n");
        boolean hasPeer = System.getenv("HEADRACE_SYSLOG_NG_ROOT") != null;
        JsonNode results = compare(
                folder,
                "--only=logs",
                "--log=" + log,
                "--max-bytes=1MiB",
                "--without=" + (hasPeer ? "none" : SyslogNg.NAME));

        assertThat(results.get("losses"))
                .hasSize(hasPeer ? 4 : 3)
                .allSatisfy(each -> assertThat(each.get("checked").asLong()).isGreaterThan(10_000));
    }

    private static void needRequest() {
        assumeTrue(
                Boolean.getBoolean("headrace.comparisons"),
                "This test of bin/compare takes minutes. Ask for it with -Dheadrace.comparisons=true.");
    }

    private static boolean isOfJournal(Measure measure) {
        return measure.name().startsWith("JOURNAL_");
    }

    /** Root has to run a database server as another user. */
    private static void needPostgres() {
        Needs.programs("postgres", "initdb", "psql");
        if (System.getProperty("user.name").equals("root")) {
            Needs.program("setpriv");
        }
    }

    /** Runs one round, which must lose nothing and leave only its results behind. */
    private static JsonNode compare(Path folder, String... options) throws Exception {
        // Under root, the database servers run as another user.
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
        output(command(folder, options), 0);
        assertThat(folder.toFile().list()).containsExactly("comparison");
        return new ObjectMapper()
                .readTree(folder.resolve("comparison/results.json").toFile());
    }

    private static ProcessBuilder command(Path folder, String... options) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("headrace.root"), "bin/compare").toString(), "--warm-ups=0", "--rounds=1"));
        command.addAll(List.of(options));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
        return builder;
    }

    private static String output(ProcessBuilder builder, int expectedStatus) throws Exception {
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(expectedStatus);
        return output;
    }
}
