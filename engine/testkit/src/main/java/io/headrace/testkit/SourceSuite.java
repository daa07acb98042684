package io.headrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.server.config.Probes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What every source that fetches records must do: keep attributes, set a bad message apart, and lose nothing over a
 * restart, an outage or a full disk. Extend it in a test class, and supply an {@link Origin}. The source has the id
 * {@code s}, writes the stream {@code s}, and is found through {@link java.util.ServiceLoader}.
 *
 * @param <O> what the source reads
 */
public abstract class SourceSuite<O extends Origin> {
    /** The server that runs the source. */
    @RegisterExtension
    protected final LocalServer server = new LocalServer();

    /** What {@link #newOrigin} made for the current test. */
    protected O origin;

    /** Makes a new, empty origin. It is called before each test, and the suite closes the result afterwards. */
    protected abstract O newOrigin() throws Exception;

    /** A freeze waits out a client's timeouts, so sources that rely on those alone need {@code -Dheadrace.freezes=true}. */
    protected boolean isAlwaysFrozen() {
        return origin.isQueue();
    }

    @BeforeEach
    void makeOrigin() throws Exception {
        origin = newOrigin();
    }

    @AfterEach
    void dropOrigin() throws IOException {
        server.stop();
        CloseHelper.close(origin);
    }

    @Test
    void recordsHaveTheSystemsAttributesAndABadMessageIsKeptApart() throws Exception {
        start("");
        origin.send(origin.takesAnyText() ? List.of("{\"n\":1}", "{\"n\":é}", "{\"n\":2}") : Subject.numbered(1, 2));
        awaitNumbers(2, false);

        JsonNode attributes = server.records("s").get(0).get("attributes");
        assertThat(origin.attributes())
                .isNotEmpty()
                .allSatisfy((name, pattern) ->
                        assertThat(attributes.path(name).asText(null)).as(name).matches(pattern));
        assertThat(attributes.toString())
                .doesNotContain(Subject.WRONG_SECRET)
                .doesNotContainIgnoringCase("\"targetDirectory");
        if (origin.takesAnyText()) {
            Subject.eventually(() -> assertThat(server.values("errors.s"))
                    .singleElement()
                    .asString()
                    .contains("n\\\":é}"));
        }
    }

    @Test
    void aBlankMessageDoesNotAffectThoseAfterIt() throws Exception {
        start("");
        origin.send(origin.takesAnyText() ? List.of(" ", "{\"n\":1}", "{\"n\":2}") : Subject.numbered(1, 2));

        Subject.eventually(() ->
                assertThat(server.values("s")).contains(origin.recordOf("{\"n\":1}"), origin.recordOf("{\"n\":2}")));
    }

    @Test
    void aRestartLosesAndRepeatsNothing() throws Exception {
        start("");
        origin.send(Subject.numbered(1, 20));
        awaitNumbers(20, false);
        server.stop();
        origin.send(Subject.numbered(21, 40));
        Subject.assertProbesPass(server.probe().join()); // It must leave those records where they are.
        if (origin.hasEnd()) {
            assertThat(server.drain()).isTrue();
            assertThat(Subject.numbers(server.startHeld().values("s")))
                    .as("after run --once")
                    .contains(40);
        }
        start("");
        origin.send(Subject.numbered(41, 41));
        awaitNumbers(41, false);
    }

    @Test
    void anOutageIsReportedAndHealsByItself() throws Exception {
        start("");
        origin.send(Subject.numbered(1, 20));
        awaitNumbers(20, false);
        origin.cut();
        try {
            assertThat(server.awaitStalled("s"))
                    .contains(origin.address())
                    .as("a reason in words, from an IOException")
                    .doesNotContainPattern(Subject.RAW_EXCEPTION);
            origin.send(Subject.numbered(21, 40));
        } finally {
            origin.mend();
        }
        awaitNumbers(40, true);
        Subject.eventually(() -> assertThat(
                        server.get("/v1/status").json().at("/sources/s/state").asText())
                .isEqualTo("running"));
    }

    @Test
    void aServerThatFreezesFailsTheRunAndLosesNothing() throws Exception {
        assumeTrue(origin.relay != null, Subject.CANNOT_FREEZE);
        assumeTrue(isAlwaysFrozen() || Boolean.getBoolean("headrace.freezes"), Subject.FREEZES_ON_REQUEST);
        start("");
        origin.send(Subject.numbered(1, 1));
        awaitNumbers(1, false);
        server.stop();
        origin.send(Subject.numbered(Subject.MARKED, Subject.MARKED));

        origin.assertAFreezeFailsTheRun(server);

        start("");
        Subject.eventually(() -> assertThat(Subject.numbers(server.values("s"))).contains(Subject.MARKED));
    }

    @Test
    void whatAFullJournalRefusesStaysWhereItIs() throws Exception {
        start("");
        origin.send(Subject.numbered(1, 1));
        awaitNumbers(1, false);
        int connections = origin.isQueue() ? origin.relay().connections() : 0;
        server.disk.leaveFree(20 << 20);
        Subject.eventually(
                () -> assertThat(server.metric("headrace_journal_disk_full")).isOne());
        origin.send(Subject.numbered(2, 60));
        assertThat(server.awaitStalled("s")).containsIgnoringCase("disk");
        assertThat(server.values("s")).hasSize(1);

        server.disk.leaveFree(Long.MAX_VALUE);
        awaitNumbers(60, true);
        if (origin.isQueue()) {
            assertThat(origin.relay().connections()).as("connections").isEqualTo(connections);
        }
    }

    @Test
    void aWrongAddressOrCredentialIsNamed() throws Exception {
        assertThat(origin.allMistakes()).isNotEmpty();
        assertNamed(origin.allMistakes());
    }

    /** Starts a source for each set of keys, and asserts that its status has the words that the keys map to. */
    protected final void assertNamed(Map<String, String> mistakes) throws IOException {
        List<String> keys = List.copyOf(mistakes.keySet());
        server.start(IntStream.range(0, keys.size())
                .mapToObj(i -> "s" + i + ": {" + keys.get(i) + "}")
                .collect(Collectors.joining(", ", "sources: {", "}")));
        CompletableFuture<List<Probes.Outcome>> probes = server.probe();
        for (int i = 0; i < keys.size(); i++) {
            String source = "s" + i;
            String key = keys.get(i);
            // A busy server may drop the first connection, which gives another reason until the source retries.
            List<String> reasons = new CopyOnWriteArrayList<>();
            Subject.eventually(() -> {
                String reason = server.awaitStalled(source);
                reasons.add(reason);
                assertThat(reason).as(key).contains(mistakes.get(key));
            });
            assertThat(reasons).as(key).noneMatch(reason -> reason.contains(Subject.WRONG_SECRET));
        }
        Subject.assertProbesFail(probes.join(), keys);
    }

    /** Starts or restarts the server with the origin's source. Each of {@code moreKeys} follows a comma. */
    protected final LocalServer start(String moreKeys) throws Exception {
        return origin.start(server, origin.keys() + moreKeys);
    }

    /** Waits until the records 1 to {@code last} have arrived. After a failure, repeats are allowed unless the connector is exact. */
    protected final void awaitNumbers(int last, boolean mayHaveFailed) {
        Subject.eventually(() -> origin.assertHas(Subject.numbers(server.values("s")), last, mayHaveFailed));
    }
}
