package io.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.headrace.engine.config.Described;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.Route;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * In steady state the hot path allocates nothing for a record. The tests count the bytes that the server's threads
 * allocate, so the machine's speed does not matter. Tests run without the optimising compiler, so escape analysis hides nothing.
 */
class AllocationTest {
    /** The smallest object takes 16 bytes, so one for each record is over this. Requests, commits and files have to fit in it. */
    private static final double BUDGET_BYTES_PER_RECORD = 8;

    private static final int RECORDS_PER_REQUEST = 10_000;
    private static final int REQUESTS = 10;
    private static final int RECORDS = REQUESTS * RECORDS_PER_REQUEST;
    private static final String BODY = IntStream.range(0, RECORDS_PER_REQUEST)
            .mapToObj(n -> "{\"id\":" + n
                    + ",\"card\":\"4000123412341234\",\"amount\":\"12\",\"note\":\"x\",\"at\":{\"till\":7}}\n")
            .collect(Collectors.joining());
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @RegisterExtension
    final LocalServer server = new LocalServer().withStage(new Wasteful());

    @Test
    void fromAnHttpSocketToTheJournal() throws IOException {
        server.start();
        assertThat(bytesPerRecord("headrace-", BUDGET_BYTES_PER_RECORD, this::post))
                .isLessThan(BUDGET_BYTES_PER_RECORD);
    }

    @Test
    void fromATcpSocketToTheJournal() throws IOException {
        try (Line line = server.start().connect("tcp")) {
            line.write("HEADRACE 1 stream=in producer=p\n").readLine();
            long[] sent = {0};
            assertThat(bytesPerRecord("headrace-", BUDGET_BYTES_PER_RECORD, () -> {
                        for (int i = 0; i < REQUESTS; i++) {
                            sent[0] += RECORDS_PER_REQUEST;
                            line.write(BODY).readUntil("ok " + sent[0] + " ");
                        }
                    }))
                    .isLessThan(BUDGET_BYTES_PER_RECORD);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{type: filter, keep: \"${record:value('/id') >= 0}\"}",
                "{type: expression, fields: {/next: \"${record:value('/id') + 1}\"}, attributes: {till: \"${record:value('/at/till')}\"}}",
                "{type: rename, fields: {/note: /remark}}",
                "{type: remove, fields: [/note]}"
            })
    void fromTheJournalToAJsonFile(String stages) throws IOException {
        assertThat(bytesPerDeliveredRecord(stages, BUDGET_BYTES_PER_RECORD)).isLessThan(BUDGET_BYTES_PER_RECORD);
    }

    /** These stages do allocate for each record. Their ceilings keep that from growing: lower one when its stage improves. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {type: keep, fields: [/id, /card]}         | 45
            {type: mask, fields: [/card], keepLast: 4} | 260
            {type: convert, fields: {/amount: long}}   | 950
            {type: flatten}                            | 140
            """)
    void aStageThatAllocatesStaysUnderItsCeiling(String stage, double ceilingBytes) throws IOException {
        assertThat(bytesPerDeliveredRecord(stage, ceilingBytes)).isLessThan(ceilingBytes);
    }

    @Test
    void oneSmallObjectForEachRecordBreaksTheBudget() throws IOException {
        assertThat(bytesPerDeliveredRecord("{type: wasteful}", BUDGET_BYTES_PER_RECORD))
                .isGreaterThan(BUDGET_BYTES_PER_RECORD);
    }

    private double bytesPerDeliveredRecord(String stages, double budget) throws IOException {
        server.start("flows: {f: {from: in, stages: [" + stages + "], targets: [{type: files, root: out}]}}");
        double bytes = bytesPerRecord("headrace-flow", budget, () -> {
            post();
            server.awaitDelivered("f");
        });
        assertThat(server.metric("headrace_flow_records_total{flow=\"f\",target=\"files\"}"))
                .as("records written")
                .isEqualTo(server.metric("headrace_source_records_total{source=\"http\"}"))
                .isGreaterThan(RECORDS);
        return bytes;
    }

    private void post() throws IOException {
        for (int i = 0; i < REQUESTS; i++) {
            assertThat(server.post("in", BODY.getBytes(UTF_8)).outcome()).isEqualTo("200");
        }
    }

    private interface Round {
        void run() throws IOException;
    }

    /**
     * Measures the threads whose names start like this. The first round loads classes and grows buffers, and is not
     * measured. A buffer may still grow in a later one, so a round that is over the budget is repeated.
     */
    private static double bytesPerRecord(String threadNames, double budget, Round round) throws IOException {
        round.run();
        double least = Double.MAX_VALUE;
        for (int tries = 0; tries < 3 && least >= budget; tries++) {
            least = Math.min(least, measure(threadNames, round));
        }
        return least;
    }

    private static double measure(String threadNames, Round round) throws IOException {
        Map<Thread, Long> before = allocated(threadNames);
        round.run();
        Map<Thread, Long> after = allocated(threadNames);
        assertThat(after.keySet())
                .as("a thread that ends takes its count with it")
                .isNotEmpty()
                .containsAll(before.keySet());
        long bytes = after.entrySet().stream()
                .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
                .sum();
        assertThat(bytes).as("the JVM counts allocations").isPositive();
        return (double) bytes / RECORDS;
    }

    private static Map<Thread, Long> allocated(String threadNames) {
        Map<Thread, Long> bytes = new HashMap<>();
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            // The status counts backlogs on a thread that comes and goes, and that no record passes.
            if (thread.getName().startsWith(threadNames) && !thread.getName().endsWith("-backlogs")) {
                bytes.put(thread, THREADS.getThreadAllocatedBytes(thread.getId()));
            }
        }
        return bytes;
    }

    /** Allocates the smallest object that there is, once for each record. */
    static final class Wasteful extends Described<Wasteful.Config> implements StageType<Wasteful.Config> {
        public record Config() {}

        /** Storing the object here keeps the compiler from leaving it out. */
        volatile Object last;

        Wasteful() {
            super("wasteful", Config.class, "Makes garbage.");
        }

        @Override
        public Stage create(Config config, Route route) {
            return (record, out) -> {
                last = new Object();
                out.emit(record);
            };
        }
    }
}
