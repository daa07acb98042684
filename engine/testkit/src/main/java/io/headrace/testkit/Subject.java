package io.headrace.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.kit.Threads;
import io.headrace.server.config.Probes;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * One test's own queue, folder or table in the outside system: what {@link Origin} and {@link Destination} have in common.
 *
 * <p>The suites must be able to cause an outage. If the system is reached over TCP, set {@link #relay} in the constructor
 * and put {@link #address} in {@link #keys}. Otherwise override {@link #address}, {@link #cut} and {@link #mend}.
 */
public abstract class Subject implements AutoCloseable {
    /** Stands in for a password, and must never be shown. */
    public static final String WRONG_SECRET = "d3Jvbmctc2VjcmV0";

    /** The number of the record at which a server freezes. It is easy to find in a connection's bytes. */
    public static final int MARKED = 0x4d41524b;

    static final String RAW_EXCEPTION = "^(target '\\w+': )?[\\w.]+Exception";
    static final String CANNOT_FREEZE =
            "This test does not apply, because the connector has no server that could freeze.";
    static final String FREEZES_ON_REQUEST =
            "This test waits out timeouts for minutes. Ask for it with -Dheadrace.freezes=true.";

    private static final AtomicInteger COUNT = new AtomicInteger();

    /** A name for the queue, topic or table, which no other subject in this JVM has. */
    public final String name = "subject" + COUNT.incrementAndGet();

    /** The proxy in front of the system's server, or null if the system is not reached over TCP. */
    public @Nullable Relay relay;

    /** The config of the source or target, as YAML on one line without braces: {@code type: mine, address: '127.0.0.1:4000'}. */
    public abstract String keys();

    /** Whether the connector promises exactly-once delivery. If not, the suites allow repeats after a failure. */
    public abstract boolean isExact();

    /** Whether records must arrive in the order in which they were sent. */
    public boolean isOrdered() {
        return true;
    }

    /** The text that the status must contain during an outage. The suites also replace it in {@link #keys} by a wrong one. */
    public String address() {
        return relay().address();
    }

    /**
     * Variants of {@link #keys} with a wrong credential or name, each mapped to words that the status must then contain.
     * Use {@link #WRONG_SECRET} as the wrong credential.
     */
    public Map<String, String> mistakes() throws Exception {
        return Map.of();
    }

    /** Bytes that pass the relay while the {@link #MARKED} record is under way: its number as text, or little-endian. */
    public Pattern markedBytes() {
        return Pattern.compile(MARKED + "|KRAM");
    }

    /** Fails unless {@code run --once} fails, and by itself, when the server freezes at the {@link #MARKED} record. */
    final void assertAFreezeFailsTheRun(LocalServer server) throws Exception {
        relay().freezeAt(markedBytes());
        FutureTask<Boolean> run = new FutureTask<>(server::drain);
        Thread thread = Threads.daemon("once", run);
        thread.start();
        try {
            assertThat(run.get(30, TimeUnit.MINUTES))
                    .as("run --once got to the end")
                    .isFalse();
            assertThat(relay().isFrozen()).as("frozen").isTrue();
        } finally {
            relay().cut();
            relay().mend();
            thread.join(60_000);
        }
    }

    /** Makes the system unreachable for Headrace. The test's own calls, such as {@link Origin#send}, must still work. */
    public void cut() throws IOException {
        relay().cut();
    }

    /** Ends the outage that {@link #cut} began. */
    public void mend() throws IOException {
        relay().mend();
    }

    /** Called after each test, when the server has stopped. An override frees what the subject made, and calls this too. */
    @Override
    public void close() throws IOException {
        CloseHelper.close(relay);
    }

    /** The {@link #mistakes}, and an address at which nothing listens. */
    final Map<String, String> allMistakes() throws Exception {
        Map<String, String> all = new HashMap<>(mistakes());
        String nowhere = relay == null ? address() + "/nowhere" : "127.0.0.1:" + Relay.freePort();
        if (keys().contains(address())) {
            all.put(keys().replace(address(), nowhere), nowhere);
        }
        return all;
    }

    /** Fails unless these are the numbers from 1 on, as often and in the order that the connector promises. */
    public final void assertHas(List<Integer> found, int last, boolean mayHaveFailed) {
        Stream<Integer> each = mayHaveFailed && !isExact() ? found.stream().distinct() : found.stream();
        assertThat((isOrdered() ? each : each.sorted()).toList())
                .as(this::keys)
                .isEqualTo(IntStream.rangeClosed(1, last).boxed().toList());
    }

    /** The records {@code {"n":first}} and so on. */
    public static List<String> numbered(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(n -> "{\"n\":" + n + "}")
                .toList();
    }

    /** The field {@code n} of each record. */
    public static List<Integer> numbers(List<String> records) {
        return records.stream()
                .map(record -> Json.parse(record).get("n").asInt())
                .toList();
    }

    /** Waits for something that a broker may hold back for a while, on a busy machine. */
    public static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(90))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .untilAsserted(assertion);
    }

    final Relay relay() {
        return requireNonNull(relay, "Set the subject's relay, or override address, cut and mend.");
    }

    static void assertProbesPass(List<Probes.Outcome> outcomes) {
        assertThat(outcomes).isNotEmpty().noneMatch(each -> each.verdict() == Probes.Verdict.FAILED);
    }

    /** A component need not have a probe, but one that has must not approve any of these wrong keys. */
    static void assertProbesFail(List<Probes.Outcome> outcomes, List<String> keys) {
        for (int i = 0; i < keys.size(); i++) {
            assertThat(outcomes.get(i).verdict())
                    .as("%s for %s", outcomes.get(i), keys.get(i))
                    .isNotEqualTo(Probes.Verdict.OK);
            assertThat(outcomes.get(i).detail()).doesNotContain(WRONG_SECRET);
        }
    }
}
