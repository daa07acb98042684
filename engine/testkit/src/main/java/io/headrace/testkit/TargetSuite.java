package io.headrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headrace.server.config.Probes;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What every target must do: keep or obey attributes, set a bad record apart, and lose nothing over a restart or an
 * outage. Extend it in a test class, and supply a {@link Destination}. The target has the id {@code t} in the flow
 * {@code f}, which reads the stream {@code in}, and is found through {@link java.util.ServiceLoader}.
 *
 * @param <D> what the target writes to
 */
public abstract class TargetSuite<D extends Destination> {
    /** The server that runs the target. */
    @RegisterExtension
    protected final LocalServer server = new LocalServer().withStage(new SetAttribute());

    /** What {@link #newDestination} made for the current test. */
    protected D destination;

    /** Makes a new, empty destination. It is called before each test, and the suite closes the result afterwards. */
    protected abstract D newDestination() throws Exception;

    @BeforeEach
    void makeDestination() throws Exception {
        destination = newDestination();
    }

    @AfterEach
    void dropDestination() throws IOException {
        server.stop();
        CloseHelper.close(destination);
    }

    @Test
    void anAttributeIsKeptOrObeyed() throws Exception {
        start("{type: set-attribute, name: colour.of-it, value: blå}", destination.colourKeys());
        post(1, 1);
        server.awaitDelivered("f");
        Subject.eventually(destination::assertColoured);
    }

    @Test
    void aRestartLosesAndRepeatsNothing() throws Exception {
        start("", "");
        post(1, 20);
        Subject.assertProbesPass(server.probe().join()); // It must not disturb the running target.
        awaitNumbers(20, false);
        server.control("f/pause");
        post(21, 40);
        start("", "").control("f/resume");
        post(41, 41);
        awaitNumbers(41, false);
    }

    @Test
    void anOutageIsReportedHoldsNoSenderUpAndHealsByItself() throws Exception {
        start("", "");
        post(1, 20);
        awaitNumbers(20, false);
        destination.cut();
        try {
            post(21, 40);
            assertThat(server.awaitState("f", "retrying"))
                    .contains(destination.address())
                    .as("a reason in words, from an IOException")
                    .doesNotContainPattern(Subject.RAW_EXCEPTION);
            post(41, 2500);
            assertThat(server.flow("f").get("lag").asLong()).isGreaterThan(2400);
        } finally {
            destination.mend();
        }
        awaitNumbers(2500, true);
        server.awaitState("f", "running");
    }

    @Test
    void aServerThatFreezesFailsTheRunAndLosesNothing() throws Exception {
        assumeTrue(destination.relay != null, Subject.CANNOT_FREEZE);
        assumeTrue(Boolean.getBoolean("headrace.freezes"), Subject.FREEZES_ON_REQUEST);
        start("", "");
        post(1, 1);
        awaitNumbers(1, false);
        server.startHeld(Files.readString(server.config()));
        post(Subject.MARKED, Subject.MARKED);

        destination.assertAFreezeFailsTheRun(server);

        start("", "");
        Subject.eventually(
                () -> assertThat(Subject.numbers(destination.values())).contains(Subject.MARKED));
        if (destination.isExact()) {
            server.awaitDelivered("f");
            assertThat(Subject.numbers(destination.values())).containsExactlyInAnyOrder(1, Subject.MARKED);
        }
    }

    @Test
    void aBadRecordIsKeptApart() throws Exception {
        start(
                "{type: set-attribute, name: colour.of-it, value: blå}, {id: spoil, type: set-attribute, when: \"${record:value('/n') == 0}\", name: '%s', value: '%s'}"
                        .formatted(
                                destination.poison().getKey(),
                                destination.poison().getValue()),
                destination.colourKeys());
        server.post("in", "{\"n\":1} {\"n\":0} {\"n\":2}");
        awaitNumbers(2, false);
        server.awaitValues("errors.f", "{\"n\":0}");
    }

    @Test
    void aWrongAddressOrCredentialIsNamed() throws Exception {
        Map<String, String> mistakes = destination.allMistakes();
        List<String> keys = List.copyOf(mistakes.keySet());
        assertThat(keys).isNotEmpty();
        server.start(IntStream.range(0, keys.size())
                .mapToObj(i -> "f" + i + ": {from: in, targets: [{" + keys.get(i) + "}]}")
                .collect(Collectors.joining(", ", "flows: {", "}")));
        CompletableFuture<List<Probes.Outcome>> probes = server.probe();
        post(1, 1);
        for (int i = 0; i < keys.size(); i++) {
            assertThat(server.awaitState("f" + i, "retrying"))
                    .as(keys.get(i))
                    .contains(mistakes.get(keys.get(i)))
                    .doesNotContain(Subject.WRONG_SECRET);
        }
        Subject.assertProbesFail(probes.join(), keys);
    }

    /** Starts or restarts the server with these stages before the target. Each of {@code moreKeys} follows a comma. */
    protected final LocalServer start(String stages, String moreKeys) throws IOException {
        return server.start("flows: {f: {from: in, stages: [" + stages + "], targets: [{id: t, " + destination.keys()
                + moreKeys + "}]}}");
    }

    /** Sends the {@link Subject#numbered} records to the flow. */
    protected final void post(int first, int last) throws IOException {
        assertThat(server.post("in", String.join("\n", Subject.numbered(first, last)))
                        .outcome())
                .isEqualTo("200");
    }

    /** Waits until the records 1 to {@code last} have arrived. After a failure, repeats are allowed unless the connector is exact. */
    protected final void awaitNumbers(int last, boolean mayHaveFailed) {
        Subject.eventually(() -> destination.assertHas(Subject.numbers(destination.values()), last, mayHaveFailed));
    }
}
