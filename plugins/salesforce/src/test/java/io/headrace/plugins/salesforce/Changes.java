package io.headrace.plugins.salesforce;

import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The stand-in's change events, for a {@code salesforce-cdc} source. The relay is in front of the Pub/Sub API. */
final class Changes extends Origin {
    final StandInOrg org = new StandInOrg();
    final StandInEventBus bus = new StandInEventBus(org);

    Changes() throws IOException {
        relay = new Relay(bus.port());
    }

    @Override
    public String keys() {
        return "type: salesforce-cdc, %s, pubsubUrl: 'http://%s', quietFor: 1s"
                .formatted(StandInOrg.login(org.address()), address());
    }

    @Override
    public boolean isExact() {
        return true;
    }

    @Override
    public boolean takesAnyText() {
        return false;
    }

    @Override
    public String recordOf(String body) {
        return "{\"Id\":\"" + StandInOrg.idOf(numbers(List.of(body)).get(0)) + "\"," + body.substring(1);
    }

    @Override
    public void send(List<String> bodies) throws IOException {
        for (int n : numbers(bodies)) {
            bus.publishNumber(n);
        }
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of(
                "salesforce.sobjectType",
                "Account",
                "salesforce.cdc.changedFields",
                "n",
                "salesforce.cdc.replayId",
                "1");
    }

    @Override
    public Map<String, String> mistakes() {
        return Map.of(
                keys().replace(StandInOrg.SECRET, WRONG_SECRET),
                "Check clientId and clientSecret",
                keys() + ", topic: /data/Nothing",
                "Check topic",
                keys().replace("http://" + address(), "https://" + address()),
                "does not answer in TLS");
    }

    @Override
    public void close() throws IOException {
        super.close();
        bus.close();
        org.close();
    }
}
