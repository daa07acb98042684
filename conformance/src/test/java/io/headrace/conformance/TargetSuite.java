package io.headrace.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headrace.app.rig.LocalServer;
import io.headrace.conformance.rig.Destination;
import io.headrace.conformance.rig.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What every target must do.
 *
 * @param <D> what it writes to
 */
abstract class TargetSuite<D extends Destination> {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    D destination;

    abstract D newDestination() throws Exception;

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
        start("{type: expression, attributes: {colour.of-it: blå}}", destination.colourKeys());
        post(1, 1);
        server.awaitDelivered("f");
        Subject.eventually(destination::assertColoured);
    }

    @Test
    void aRestartLosesAndRepeatsNothing() throws Exception {
        start("", "");
        post(1, 20);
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
            assertThat(server.awaitState("f", "retrying")).contains(destination.address());
            post(41, 2500);
            assertThat(server.flow("f").get("lag").asLong()).isGreaterThan(2400);
        } finally {
            destination.mend();
        }
        awaitNumbers(2500, true);
        server.awaitState("f", "running");
    }

    /** Only on request, since it waits out the client's timeouts. */
    @Test
    @EnabledIfSystemProperty(named = "headrace.freezes", matches = "true")
    void aServerThatFreezesFailsTheRunAndLosesNothing() throws Exception {
        assumeTrue(destination.relay != null);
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
                "{type: expression, attributes: {colour.of-it: blå}}, {id: spoil, type: expression, when: \"${record:value('/n') == 0}\", attributes: {'%s': '%s'}}"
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
        post(1, 1);
        for (int i = 0; i < keys.size(); i++) {
            assertThat(server.awaitState("f" + i, "retrying"))
                    .as(keys.get(i))
                    .contains(mistakes.get(keys.get(i)))
                    .doesNotContain(Subject.WRONG_SECRET);
        }
    }

    final LocalServer start(String stages, String moreKeys) throws IOException {
        return server.start("flows: {f: {from: in, stages: [" + stages + "], targets: [{id: t, " + destination.keys()
                + moreKeys + "}]}}");
    }

    final void post(int first, int last) throws IOException {
        assertThat(server.post("in", String.join("\n", Subject.numbered(first, last)))
                        .outcome())
                .isEqualTo("200");
    }

    final void awaitNumbers(int last, boolean mayHaveFailed) {
        Subject.eventually(() -> destination.assertHas(Subject.numbers(destination.values()), last, mayHaveFailed));
    }
}
