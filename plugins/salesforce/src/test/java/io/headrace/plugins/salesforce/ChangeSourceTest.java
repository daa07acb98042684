package io.headrace.plugins.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChangeSourceTest extends SourceSuite<Changes> {
    private static final List<String> ONE = List.of("A");

    @Override
    protected Changes newOrigin() throws IOException {
        return new Changes();
    }

    @Test
    void eventsBecomeTypedChangeRecords() throws Exception {
        origin.bus.publish(
                "CREATE",
                ONE,
                "Name",
                "a",
                "Revenue",
                2.5,
                "Due",
                86_400_000L,
                "Opens",
                34_200_000L,
                "SystemModstamp",
                1000L);
        origin.bus.publish(
                "UPDATE",
                List.of("A", "B"),
                "BillingAddress.City",
                "Oslo",
                "changedFields",
                List.of("0x04", "3-0x02", "4-0x01"),
                "nulledFields",
                List.of("0x04", "4-0x01"));
        origin.bus.publish(
                "UPDATE", ONE, "Name", "--- diff", "changedFields", List.of("0x04"), "diffFields", List.of("0x04"));
        origin.bus.publish("DELETE", ONE);
        start("");
        String update = "\"Name\":null,\"BillingAddress\":{\"City\":\"Oslo\"},\"ShippingAddress\":{\"Street\":null}}";
        server.awaitValues(
                "s",
                "{\"Id\":\"A\",\"n\":null,\"Name\":\"a\",\"BillingAddress\":null,\"ShippingAddress\":null,\"Revenue\":2.50,\"Due\":\"1970-01-02\",\"Opens\":\"09:30:00\",\"SystemModstamp\":\"1970-01-01T00:00:01Z\"}",
                "{\"Id\":\"A\"," + update,
                "{\"Id\":\"B\"," + update,
                "{\"Id\":\"A\",\"Name\":\"--- diff\"}",
                "{\"Id\":\"A\"}");
        List<JsonNode> records = server.records("s");
        assertThat(records)
                .map(record -> record.at("/attributes/sdc.operation.type").asText())
                .containsExactly("1", "3", "3", "5", "2");
        assertThat(records.get(0).toString())
                .contains("DATETIME", "\"salesforce.salesforceType\":\"currency\"", "9007199254740993");
        assertThat(records.get(1).at("/attributes/salesforce.cdc.nulledFields").asText())
                .isEqualTo("Name,ShippingAddress.Street");
        assertThat(records.get(1).at("/change/Q_H_STREAM_POSITION").asText()).isEqualTo("2");
    }

    @Test
    void gapsAndUnreadableEventsAreKeptApart() throws Exception {
        origin.bus.publish("GAP_UPDATE", ONE);
        origin.bus.publish("GAP_OVERFLOW", List.of("000000000000000AAA"));
        origin.bus.publish("not avro".getBytes(UTF_8));
        origin.bus.publish("UPDATE", ONE, "changedFields", List.of("0x0200"));
        origin.send(Subject.numbered(1, 1));
        start("");
        awaitNumbers(1, false);
        assertThat(server.records("events.s"))
                .map(event -> event.at("/attributes/sdc.event.type").asText() + " "
                        + event.at("/value/ChangeEventHeader/changeType").asText())
                .containsExactly("salesforce-gap GAP_UPDATE", "salesforce-gap GAP_OVERFLOW");
        assertThat(server.records("errors.s"))
                .hasSize(2)
                .asString()
                .contains("AVRO_INVALID", "event 3 of /data/ChangeEvents", "counts more fields");
    }

    @Test
    void aBacklogLargerThanOneOrderArrivesAndAnExpiredSessionIsRenewed() throws Exception {
        origin.send(Subject.numbered(1, 250));
        start("");
        awaitNumbers(250, false);
        origin.bus.expireSessions();
        origin.send(Subject.numbered(251, 252));
        awaitNumbers(252, false);
        assertThat(origin.org.logins).hasValue(2);
        assertThat(origin.org.requests)
                .filteredOn(request -> request.endsWith("/describe"))
                .hasSize(1);
    }

    @Test
    void anExpiredReplayIdStopsTheSourceUntilTheConfigAcceptsTheGap() throws Exception {
        origin.send(Subject.numbered(1, 1));
        start("");
        awaitNumbers(1, false);
        server.stop();
        origin.send(Subject.numbered(2, 4));
        origin.bus.retain(2);
        start("");
        assertThat(server.awaitStalled("s")).contains("changes may be missing", "onExpired: earliest");
        start(", onExpired: earliest");
        Subject.eventually(() -> assertThat(Subject.numbers(server.values("s"))).containsExactly(1, 3, 4));
        assertThat(server.records("events.s")).singleElement().asString().contains("salesforce-replay-expired");
    }

    @Test
    void aKeepaliveKeepsAQuietTopicsReplayIdFromExpiring() throws Exception {
        origin.send(Subject.numbered(1, 1));
        start("");
        awaitNumbers(1, false);
        server.stop();
        origin.bus.passOtherTopicsEvent();
        assertThat(server.drain()).isTrue();
        origin.bus.retain(1);
        origin.send(Subject.numbered(2, 2));
        start("");
        awaitNumbers(2, false);
    }

    @Test
    void startingAtTheLatestLosesNothingOverARestartBeforeTheFirstEvent() throws Exception {
        origin.bus.publish("UPDATE", ONE, "n", 99, "commitTimestamp", System.currentTimeMillis() - 60_000);
        start(", start: latest");
        Subject.eventually(() -> assertThat(origin.bus.subscriptions).hasValue(1));
        server.stop();
        origin.send(Subject.numbered(1, 2));
        start(", start: latest");
        awaitNumbers(2, false);
    }
}
