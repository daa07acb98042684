package io.headrace.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.app.rig.LocalServer;
import io.headrace.conformance.rig.Origin;
import io.headrace.conformance.rig.Subject;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What every source must do.
 *
 * @param <O> what it reads
 */
abstract class SourceSuite<O extends Origin> {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    O origin;

    abstract O newOrigin() throws Exception;

    /** A freeze waits out a client's timeouts, so sources that rely on those alone need {@code -Dheadrace.freezes=true}. */
    boolean isAlwaysFrozen() {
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
    void aRestartLosesAndRepeatsNothing() throws Exception {
        start("");
        origin.send(Subject.numbered(1, 20));
        awaitNumbers(20, false);
        server.stop();
        origin.send(Subject.numbered(21, 40));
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
            assertThat(server.awaitStalled("s")).contains(origin.address());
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
        assumeTrue(origin.relay != null && (isAlwaysFrozen() || Boolean.getBoolean("headrace.freezes")));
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
        int connections = origin.isQueue() ? origin.relay.connections() : 0;
        server.disk.leaveFree(20 << 20);
        Subject.eventually(
                () -> assertThat(server.metric("headrace_journal_disk_full")).isOne());
        origin.send(Subject.numbered(2, 60));
        assertThat(server.awaitStalled("s")).containsIgnoringCase("disk");
        assertThat(server.values("s")).hasSize(1);

        server.disk.leaveFree(Long.MAX_VALUE);
        awaitNumbers(60, true);
        if (origin.isQueue()) {
            assertThat(origin.relay.connections()).as("connections").isEqualTo(connections);
        }
    }

    @Test
    void aWrongAddressOrCredentialIsNamed() throws Exception {
        assertThat(origin.allMistakes()).isNotEmpty();
        assertNamed(origin.allMistakes());
    }

    /** Tries several sets of keys side by side. */
    final void assertNamed(Map<String, String> mistakes) throws IOException {
        List<String> keys = List.copyOf(mistakes.keySet());
        server.start(IntStream.range(0, keys.size())
                .mapToObj(i -> "s" + i + ": {" + keys.get(i) + "}")
                .collect(Collectors.joining(", ", "sources: {", "}")));
        for (int i = 0; i < keys.size(); i++) {
            assertThat(server.awaitStalled("s" + i))
                    .as(keys.get(i))
                    .contains(mistakes.get(keys.get(i)))
                    .doesNotContain(Subject.WRONG_SECRET);
        }
    }

    final LocalServer start(String moreKeys) throws Exception {
        return origin.start(server, origin.keys() + moreKeys);
    }

    final void awaitNumbers(int last, boolean mayHaveFailed) {
        Subject.eventually(() -> origin.assertHas(Subject.numbers(server.values("s")), last, mayHaveFailed));
    }
}
