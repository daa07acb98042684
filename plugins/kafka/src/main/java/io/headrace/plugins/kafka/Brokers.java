package io.headrace.plugins.kafka;

import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.engine.io.Documents;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.config.StandIn;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How to reach a Kafka cluster. */
public record Brokers(
        @Setting(doc = "Some of the brokers, as host:port with commas between them.") @StandIn(after = ":9092")
        List<String> brokers,

        @Setting(doc = "Settings of Kafka's own client, such as security.protocol and sasl.jaas.config.")
        Map<String, Secret> properties)
        implements Inlined {
    /** The properties that a user may not set, because the delivery guarantees rest on them. */
    private static final Pattern OURS = Pattern.compile(
            "(.*\\.)?(bootstrap\\.servers|transactional\\.id|enable\\.idempotence|acks|group\\.id|application\\.id"
                    + "|enable\\.auto\\.commit|auto\\.offset\\.reset|processing\\.guarantee|(key|value)\\.(de)?serializer)");

    public Brokers {
        brokers = brokers.stream()
                .flatMap(each -> Stream.of(each.split(",", -1)))
                .map(String::strip)
                .toList();
        if (brokers.isEmpty() || !brokers.stream().allMatch(each -> each.matches("\\S+:\\d{1,5}"))) {
            throw new IllegalArgumentException(
                    "brokers needs a host and a port for each. Write it like \"kafka1:9092,kafka2:9092\".");
        }
        properties.keySet().stream().filter(OURS.asMatchPredicate()).findFirst().ifPresent(name -> {
            throw new IllegalArgumentException("properties: Headrace sets " + name + " itself. Remove it.");
        });
    }

    /** A client's settings: these names and values by turns, unless the user's say otherwise. */
    public Map<String, Object> settings(Object... defaults) {
        Map<String, Object> settings = Documents.object(defaults);
        settings.putAll(Map.of(
                "bootstrap.servers",
                toString(),
                "enable.metrics.push",
                false,
                "send.buffer.bytes",
                -1,
                "receive.buffer.bytes",
                -1));
        properties.forEach((name, value) -> settings.put(name, value.reveal()));
        return settings;
    }

    @Override
    public String toString() {
        return String.join(",", brokers);
    }
}
